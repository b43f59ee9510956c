<?xml version="1.0" encoding="utf-8"?>
<!-- An activated button is the screen's main one. -->
<selector xmlns:android="http://schemas.android.com/apk/res/android">
    <item android:color="@color/on_accent" android:state_activated="true" />
    <item android:color="@color/accent" />
</selector>
