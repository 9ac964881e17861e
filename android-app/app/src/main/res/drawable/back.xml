<?xml version="1.0" encoding="utf-8"?>
<vector
    xmlns:android="http://schemas.android.com/apk/res/android"
    android:width="28dp"
    android:height="28dp"
    android:viewportWidth="24"
    android:viewportHeight="24">
    <path
        android:pathData="M15,4 L7,12 L15,20"
        android:strokeColor="@color/ink"
        android:strokeWidth="2.5" />
</vector>
