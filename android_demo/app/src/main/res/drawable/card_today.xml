<?xml version="1.0" encoding="utf-8"?>
<shape xmlns:android="http://schemas.android.com/apk/res/android">
    <solid android:color="@color/today_fill" />
    <stroke android:width="2dp" android:color="@color/today" />
    <corners android:radius="14dp" />
</shape>
