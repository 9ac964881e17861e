<?xml version="1.0" encoding="utf-8"?>
<LinearLayout
    xmlns:android="http://schemas.android.com/apk/res/android"
    android:layout_width="match_parent"
    android:layout_height="match_parent"
    android:baselineAligned="false">
    <ScrollView
        android:layout_width="0dp"
        android:layout_height="match_parent"
        android:layout_weight="1">
        <LinearLayout style="@style/Column">
            <TextView android:id="@+id/status" style="@style/Text.Message" />
            <include layout="@layout/entry" />
        </LinearLayout>
    </ScrollView>
    <ScrollView android:layout_width="200dp" android:layout_height="match_parent">
        <LinearLayout style="@style/Column">
            <Button
                android:id="@+id/take_photo"
                style="@style/Action.Main"
                android:text="@string/take_photo" />
            <Button android:id="@+id/pick_photo" style="@style/Action" android:text="@string/pick_photo" />
            <Button android:id="@+id/open_history" style="@style/Action" android:text="@string/history" />
            <Button android:id="@+id/open_models" style="@style/Action" android:text="@string/models" />
        </LinearLayout>
    </ScrollView>
</LinearLayout>
