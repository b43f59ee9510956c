<?xml version="1.0" encoding="utf-8"?>
<LinearLayout xmlns:android="http://schemas.android.com/apk/res/android" style="@style/Column">
    <TextView style="@style/Text.Soft.Small.Step" android:text="@string/photo_step" />
    <TextView android:id="@+id/title" style="@style/Text.Heading.Title" android:text="@string/photo_title" />
    <TextView android:id="@+id/reminder" style="@style/Text.Card" />
    <TextView android:id="@+id/error" style="@style/Text.Card" android:accessibilityLiveRegion="assertive" />

    <LinearLayout android:id="@+id/chooser" style="@style/Column">
        <TextView android:id="@+id/expects" style="@style/Text" />
        <TextView android:id="@+id/tips" style="@style/Text" />
        <Button android:id="@+id/take" style="@style/Button" android:text="@string/photo_take" />
        <Button android:id="@+id/pick" style="@style/Button" android:text="@string/photo_pick" />
    </LinearLayout>

    <LinearLayout android:id="@+id/cropper" style="@style/Column">
        <org.pocketderm.demo.PhotoView
            android:id="@+id/picture"
            style="@style/Block"
            android:layout_gravity="center_horizontal"
            android:layout_marginTop="12dp"
            android:contentDescription="@string/photo_preview" />
        <TextView style="@style/Text.Soft" android:text="@string/photo_crop" />
        <TextView style="@style/Text" android:labelFor="@+id/zoom" android:text="@string/photo_zoom" />
        <SeekBar android:id="@+id/zoom" style="@style/Slider" />

        <LinearLayout android:id="@+id/panning" style="@style/Column">
            <TextView style="@style/Text" android:labelFor="@+id/pan_x" android:text="@string/photo_pan_x" />
            <SeekBar android:id="@+id/pan_x" style="@style/Slider" android:layoutDirection="ltr" />
            <TextView style="@style/Text" android:labelFor="@+id/pan_y" android:text="@string/photo_pan_y" />
            <SeekBar android:id="@+id/pan_y" style="@style/Slider" />
        </LinearLayout>

        <Button android:id="@+id/check" style="@style/Button" android:text="@string/photo_check" />
        <Button android:id="@+id/another" style="@style/Button" android:text="@string/photo_another" />
    </LinearLayout>

    <TextView android:id="@+id/busy" style="@style/Text.Soft" android:accessibilityLiveRegion="polite" />
    <Button android:id="@+id/to_signs" style="@style/Button.Quiet" android:text="@string/change_answers" />
</LinearLayout>
