<?xml version="1.0" encoding="utf-8"?>
<merge xmlns:android="http://schemas.android.com/apk/res/android">
    <ScrollView style="@style/Filling">
        <include layout="@layout/entry" />
    </ScrollView>
    <LinearLayout style="@style/Row">
        <Button
            android:id="@+id/share_photo"
            style="@style/Action.InRow"
            android:text="@string/share_photo" />
        <Button android:id="@+id/delete" style="@style/Action.InRow" android:text="@string/delete" />
    </LinearLayout>
</merge>
