<?xml version="1.0" encoding="utf-8"?>
<merge xmlns:android="http://schemas.android.com/apk/res/android">
    <TextView
        android:id="@+id/empty"
        style="@style/Text.Message"
        android:text="@string/problem_no_model"
        android:visibility="gone" />
    <ScrollView style="@style/Filling">
        <LinearLayout android:id="@+id/models" style="@style/Column" />
    </ScrollView>
    <Button
        android:id="@+id/import_model"
        style="@style/Action.Main"
        android:text="@string/import_model" />
</merge>
