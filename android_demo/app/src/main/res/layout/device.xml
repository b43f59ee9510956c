<?xml version="1.0" encoding="utf-8"?>
<LinearLayout xmlns:android="http://schemas.android.com/apk/res/android" style="@style/Column">
    <TextView android:id="@+id/title" style="@style/Text.Heading.Title" android:text="@string/device_title" />
    <TextView style="@style/Text.Soft" android:text="@string/device_about" />
    <TextView android:id="@+id/error" style="@style/Text.Card" android:accessibilityLiveRegion="assertive" />
    <TextView
        android:id="@+id/report"
        style="@style/Text.Card"
        android:accessibilityLiveRegion="polite"
        android:textIsSelectable="true" />
    <TextView android:id="@+id/busy" style="@style/Text.Soft" android:accessibilityLiveRegion="polite" />
    <Button android:id="@+id/run" style="@style/Button" android:text="@string/device_run" />
    <Button android:id="@+id/to_signs" style="@style/Button.Quiet" android:text="@string/device_back" />
</LinearLayout>
