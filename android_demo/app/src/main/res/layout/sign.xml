<?xml version="1.0" encoding="utf-8"?>
<CheckBox xmlns:android="http://schemas.android.com/apk/res/android"
    style="@style/Text.Choice"
    android:button="@null"
    android:drawablePadding="8dp"
    android:drawableStart="?android:listChoiceIndicatorMultiple" />
