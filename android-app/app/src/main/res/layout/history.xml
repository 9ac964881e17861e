<?xml version="1.0" encoding="utf-8"?>
<merge xmlns:android="http://schemas.android.com/apk/res/android">
    <TextView
        android:id="@+id/empty"
        style="@style/Text.Message"
        android:text="@string/history_empty"
        android:visibility="gone" />
    <ListView android:id="@+id/entries" style="@style/Filling" />
    <Button android:id="@+id/share_csv" style="@style/Action.Main" android:text="@string/share_csv" />
</merge>
