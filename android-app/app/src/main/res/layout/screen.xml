<?xml version="1.0" encoding="utf-8"?>
<LinearLayout
    xmlns:android="http://schemas.android.com/apk/res/android"
    style="@style/Column"
    android:layout_height="match_parent"
    android:fitsSystemWindows="true">
    <LinearLayout style="@style/Row" android:minHeight="48dp">
        <ImageButton
            android:id="@+id/back"
            android:layout_width="64dp"
            android:layout_height="64dp"
            android:background="?android:attr/selectableItemBackground"
            android:contentDescription="@string/back"
            android:src="@drawable/back" />
        <TextView
            android:id="@+id/screen_title"
            style="@style/Text"
            android:paddingHorizontal="12dp"
            android:textSize="22sp"
            android:textStyle="bold" />
    </LinearLayout>
    <TextView android:id="@+id/practice" style="@style/Text.Practice" android:text="@string/practice" />
    <LinearLayout android:id="@+id/body" style="@style/Filling" android:padding="8dp" />
</LinearLayout>
