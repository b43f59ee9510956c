<?xml version="1.0" encoding="utf-8"?>
<FrameLayout xmlns:android="http://schemas.android.com/apk/res/android"
    android:layout_width="match_parent"
    android:layout_height="match_parent"
    android:fitsSystemWindows="true">

    <ScrollView
        android:id="@+id/scroller"
        android:layout_width="match_parent"
        android:layout_height="match_parent">

        <org.pocketderm.demo.PageLayout
            style="@style/Column"
            android:layout_gravity="center_horizontal"
            android:padding="16dp">

            <LinearLayout style="@style/Block" android:layout_marginBottom="16dp">
                <TextView
                    style="@style/Text"
                    android:layout_width="wrap_content"
                    android:text="@string/app_name"
                    android:textStyle="bold" />
                <TextView
                    style="@style/Text.Soft.Small"
                    android:layout_width="0dp"
                    android:layout_weight="1"
                    android:gravity="end"
                    android:text="@string/research_demo" />
            </LinearLayout>

            <FrameLayout android:id="@+id/screen" style="@style/Block" android:layout_marginBottom="24dp" />
            <TextView android:id="@+id/basis" style="@style/Text.Soft.Small" />
            <TextView android:id="@+id/terms" style="@style/Text.Soft.Small" />
        </org.pocketderm.demo.PageLayout>
    </ScrollView>
</FrameLayout>
