<?xml version="1.0" encoding="utf-8"?>
<LinearLayout xmlns:android="http://schemas.android.com/apk/res/android" style="@style/Column">
    <TextView style="@style/Text.Soft.Small.Step" android:text="@string/signs_step" />
    <TextView android:id="@+id/title" style="@style/Text.Heading.Title" android:text="@string/signs_title" />
    <TextView style="@style/Text.Soft" android:text="@string/signs_privacy" />
    <TextView style="@style/Text.Heading" android:text="@string/signs_emergency" />
    <LinearLayout android:id="@+id/emergency_signs" style="@style/Column" />
    <TextView style="@style/Text.Heading" android:text="@string/signs_today" />
    <LinearLayout android:id="@+id/other_signs" style="@style/Column" />
    <Button android:id="@+id/next" style="@style/Button" android:layout_marginTop="20dp" />
    <Button android:id="@+id/to_device" style="@style/Button.Quiet" android:text="@string/device_title" />
</LinearLayout>
