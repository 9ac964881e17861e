<?xml version="1.0" encoding="utf-8"?>
<merge xmlns:android="http://schemas.android.com/apk/res/android">
    <LinearLayout style="@style/Row">
        <CheckBox
            android:id="@+id/only_mismatches"
            style="@style/Text"
            android:layout_width="wrap_content"
            android:minHeight="64dp"
            android:paddingEnd="4dp"
            android:saveEnabled="false"
            android:text="@string/mismatch"
            android:textSize="16sp" />
        <Button android:id="@+id/by_stall" style="@style/Action.InRow.Filter" />
        <Button android:id="@+id/by_day" style="@style/Action.InRow.Filter" />
    </LinearLayout>
    <TextView android:id="@+id/empty" style="@style/Text.Message" android:visibility="gone" />
    <ListView android:id="@+id/entries" style="@style/Filling" />
    <TextView
        android:id="@+id/unsent"
        style="@style/Text.Small"
        android:accessibilityLiveRegion="polite"
        android:paddingHorizontal="4dp" />
    <LinearLayout style="@style/Row">
        <Button
            android:id="@+id/send_records"
            style="@style/Action.Main"
            android:layout_width="0dp"
            android:layout_weight="2"
            android:text="@string/send_records" />
        <Button android:id="@+id/more" style="@style/Action.InRow" android:text="@string/more" />
    </LinearLayout>
</merge>
