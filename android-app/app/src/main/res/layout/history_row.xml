<?xml version="1.0" encoding="utf-8"?>
<LinearLayout
    xmlns:android="http://schemas.android.com/apk/res/android"
    style="@style/Row"
    android:padding="4dp">
    <ImageView
        android:id="@+id/photo"
        android:layout_width="72dp"
        android:layout_height="72dp"
        android:importantForAccessibility="no"
        android:scaleType="centerCrop" />
    <LinearLayout
        style="@style/Column"
        android:layout_width="0dp"
        android:layout_weight="1"
        android:paddingHorizontal="10dp">
        <TextView android:id="@+id/headline" style="@style/Text" android:textStyle="bold" />
        <TextView
            android:id="@+id/facts"
            style="@style/Text.Small"
            android:ellipsize="end"
            android:maxLines="3" />
    </LinearLayout>
    <TextView
        android:id="@+id/match"
        style="@style/Text"
        android:layout_width="wrap_content"
        android:padding="8dp"
        android:textSize="16sp" />
</LinearLayout>
