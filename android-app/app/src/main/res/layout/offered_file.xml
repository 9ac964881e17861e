<?xml version="1.0" encoding="utf-8"?>
<merge xmlns:android="http://schemas.android.com/apk/res/android">
    <ScrollView style="@style/Filling">
        <TextView android:id="@+id/status" style="@style/Text.Message" />
    </ScrollView>
    <Button android:id="@+id/confirm_import" style="@style/Action.Main" />
</merge>
