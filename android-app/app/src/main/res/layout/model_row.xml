<?xml version="1.0" encoding="utf-8"?>
<LinearLayout
    xmlns:android="http://schemas.android.com/apk/res/android"
    style="@style/Row"
    android:paddingBottom="8dp">
    <LinearLayout style="@style/Column" android:layout_width="0dp" android:layout_weight="1">
        <RadioButton
            android:id="@+id/choose_model"
            style="@style/Text"
            android:minHeight="64dp"
            android:saveEnabled="false"
            android:textSize="22sp" />
        <TextView android:id="@+id/facts" style="@style/Text.Small" android:paddingStart="32dp" />
    </LinearLayout>
    <Button
        android:id="@+id/remove"
        style="@style/Action"
        android:layout_width="wrap_content"
        android:text="@string/remove" />
</LinearLayout>
