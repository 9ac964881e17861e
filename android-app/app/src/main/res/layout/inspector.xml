<?xml version="1.0" encoding="utf-8"?>
<LinearLayout
    xmlns:android="http://schemas.android.com/apk/res/android"
    style="@style/Column"
    android:paddingHorizontal="24dp"
    android:paddingTop="8dp">
    <TextView style="@style/Text" android:text="@string/inspector_question" />
    <EditText
        android:id="@+id/inspector"
        style="@style/Text.Typed"
        android:hint="@string/inspector_hint"
        android:inputType="textPersonName"
        android:maxLength="100" />
</LinearLayout>
