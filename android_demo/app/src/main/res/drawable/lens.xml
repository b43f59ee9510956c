<?xml version="1.0" encoding="utf-8"?>
<vector xmlns:android="http://schemas.android.com/apk/res/android"
    android:width="108dp"
    android:height="108dp"
    android:viewportWidth="128"
    android:viewportHeight="128">
    <path
        android:pathData="M41,60a19,19 0,1 0,38 0a19,19 0,1 0,-38 0M74,74L88,88"
        android:strokeWidth="7"
        android:strokeColor="#fff" />
</vector>
