<?xml version="1.0" encoding="utf-8"?>
<resources>
    <style name="Base" parent="android:Theme.Material.Light.NoActionBar">
        <item name="android:windowLightStatusBar">true</item>
    </style>

    <style name="Cutlens" parent="Base">
        <item name="android:colorAccent">@color/accent</item>
        <item name="android:statusBarColor">@color/page</item>
        <item name="android:windowBackground">@color/page</item>
    </style>

    <style name="Text">
        <item name="android:layout_width">match_parent</item>
        <item name="android:layout_height">wrap_content</item>
        <item name="android:textColor">@color/ink</item>
        <item name="android:textSize">18sp</item>
    </style>

    <style name="Text.Small">
        <item name="android:textColor">@color/faint_ink</item>
        <item name="android:textSize">14sp</item>
    </style>

    <style name="Text.Message">
        <item name="android:accessibilityLiveRegion">polite</item>
        <item name="android:gravity">center</item>
        <item name="android:padding">24dp</item>
        <item name="android:textSize">20sp</item>
    </style>

    <style name="Text.Typed">
        <item name="android:importantForAutofill">no</item>
        <item name="android:minHeight">64dp</item>
        <item name="android:saveEnabled">false</item>
        <item name="android:textColorHint">@color/faint_ink</item>
    </style>

    <style name="Text.Practice">
        <item name="android:background">@color/practice</item>
        <item name="android:gravity">center</item>
        <item name="android:padding">6dp</item>
        <item name="android:textColor">@android:color/black</item>
        <item name="android:textSize">16sp</item>
        <item name="android:visibility">gone</item>
    </style>

    <!-- 64dp, against Android's usual 48, for a gloved hand. -->
    <style name="Action" parent="Text">
        <item name="android:background">@drawable/button</item>
        <item name="android:layout_margin">4dp</item>
        <item name="android:minHeight">64dp</item>
        <item name="android:stateListAnimator">@null</item>
        <item name="android:textAllCaps">false</item>
    </style>

    <style name="Action.InRow">
        <item name="android:layout_width">0dp</item>
        <item name="android:layout_weight">1</item>
    </style>

    <style name="Action.InRow.Filter">
        <item name="android:ellipsize">end</item>
        <item name="android:maxLines">2</item>
        <item name="android:textSize">16sp</item>
    </style>

    <style name="Action.Main">
        <item name="android:backgroundTint">@color/main_action</item>
        <item name="android:textColor">@color/on_accent</item>
        <item name="android:textSize">22sp</item>
    </style>

    <style name="Row">
        <item name="android:layout_width">match_parent</item>
        <item name="android:layout_height">wrap_content</item>
        <item name="android:baselineAligned">false</item>
        <item name="android:gravity">center_vertical</item>
    </style>

    <style name="Column">
        <item name="android:layout_width">match_parent</item>
        <item name="android:layout_height">wrap_content</item>
        <item name="android:orientation">vertical</item>
    </style>

    <style name="Filling" parent="Column">
        <item name="android:layout_height">0dp</item>
        <item name="android:layout_weight">1</item>
    </style>
</resources>
