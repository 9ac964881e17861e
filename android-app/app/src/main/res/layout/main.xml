<?xml version="1.0" encoding="utf-8"?>
<merge xmlns:android="http://schemas.android.com/apk/res/android">
    <ScrollView style="@style/Filling">
        <LinearLayout style="@style/Column">
            <TextView android:id="@+id/status" style="@style/Text.Message" />
            <include layout="@layout/entry" />
        </LinearLayout>
    </ScrollView>
    <Button android:id="@+id/take_photo" style="@style/Action.Main" android:text="@string/take_photo" />
    <LinearLayout style="@style/Row">
        <Button
            android:id="@+id/pick_photo"
            style="@style/Action.InRow"
            android:text="@string/pick_photo" />
        <Button
            android:id="@+id/open_history"
            style="@style/Action.InRow"
            android:text="@string/history" />
        <Button android:id="@+id/open_models" style="@style/Action.InRow" android:text="@string/models" />
    </LinearLayout>
</merge>
