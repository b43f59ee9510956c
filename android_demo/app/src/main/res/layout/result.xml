<?xml version="1.0" encoding="utf-8"?>
<LinearLayout xmlns:android="http://schemas.android.com/apk/res/android" style="@style/Column">
    <LinearLayout android:id="@+id/next_card" style="@style/Column.Card">
        <TextView style="@style/Text.Soft.Small.Step" android:text="@string/result_next" />
        <TextView android:id="@+id/title" style="@style/Text.Heading.Title" />
        <TextView android:id="@+id/next_text" style="@style/Text" />
        <TextView android:id="@+id/reasons" style="@style/Text" />
    </LinearLayout>

    <LinearLayout android:id="@+id/finding" style="@style/Column.Card">
        <TextView style="@style/Text.Soft.Small.Step" android:text="@string/result_photo" />
        <TextView android:id="@+id/verdict_title" style="@style/Text.Heading" android:layout_marginTop="4dp" />
        <TextView android:id="@+id/details" style="@style/Text" />
        <TextView android:id="@+id/verdict_text" style="@style/Text" />
        <org.pocketderm.demo.PhotoView
            android:id="@+id/picture"
            style="@style/Block"
            android:layout_gravity="center_horizontal"
            android:layout_marginTop="12dp" />

        <LinearLayout android:id="@+id/heatmap_choice" style="@style/Column">
            <Switch
                android:id="@+id/heatmap"
                style="@style/Text.Choice"
                android:layout_marginTop="12dp"
                android:saveEnabled="false"
                android:text="@string/result_heatmap" />
            <TextView style="@style/Text.Soft.Small" android:text="@string/result_heatmap_caveat" />
        </LinearLayout>

        <TextView android:id="@+id/expects" style="@style/Text.Soft" />
    </LinearLayout>

    <TextView android:id="@+id/disclaimer" style="@style/Text" android:textStyle="bold" />
    <Button android:id="@+id/again" style="@style/Button" />
    <Button android:id="@+id/to_signs" style="@style/Button" android:text="@string/change_answers" />
    <TextView style="@style/Text.Heading" android:text="@string/result_always" />
    <TextView android:id="@+id/always" style="@style/Text" />
</LinearLayout>
