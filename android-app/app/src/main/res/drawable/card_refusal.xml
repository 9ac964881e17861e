<?xml version="1.0" encoding="utf-8"?>
<shape xmlns:android="http://schemas.android.com/apk/res/android">
    <stroke
        android:width="3dp"
        android:color="@color/caution"
        android:dashWidth="10dp"
        android:dashGap="6dp" />
    <corners android:radius="12dp" />
</shape>
