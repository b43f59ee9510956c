<?xml version="1.0" encoding="utf-8"?>
<resources>
    <style name="Block">
        <item name="android:layout_width">match_parent</item>
        <item name="android:layout_height">wrap_content</item>
    </style>

    <style name="Column" parent="Block">
        <item name="android:orientation">vertical</item>
    </style>

    <style name="Column.Card">
        <item name="android:layout_marginBottom">12dp</item>
        <item name="android:background">@drawable/card</item>
        <item name="android:padding">16dp</item>
    </style>

    <style name="Text" parent="Block">
        <item name="android:layout_marginTop">8dp</item>
        <item name="android:lineSpacingMultiplier">1.15</item>
        <item name="android:textColor">@color/ink</item>
        <item name="android:textSize">16sp</item>
    </style>

    <style name="Text.Soft">
        <item name="android:textColor">@color/soft</item>
    </style>

    <style name="Text.Soft.Small">
        <item name="android:textSize">14sp</item>
    </style>

    <style name="Text.Soft.Small.Step">
        <item name="android:layout_marginTop">0dp</item>
        <item name="android:textStyle">bold</item>
    </style>

    <style name="Text.Heading">
        <item name="android:accessibilityHeading">true</item>
        <item name="android:layout_marginTop">20dp</item>
        <item name="android:textSize">18sp</item>
        <item name="android:textStyle">bold</item>
    </style>

    <style name="Text.Heading.Title">
        <item name="android:layout_marginTop">4dp</item>
        <item name="android:textSize">24sp</item>
    </style>

    <style name="Text.Card">
        <item name="android:background">@drawable/card_today</item>
        <item name="android:padding">16dp</item>
    </style>

    <style name="Text.Choice">
        <item name="android:background">@drawable/choice</item>
        <item name="android:gravity">center_vertical</item>
        <item name="android:minHeight">56dp</item>
        <item name="android:padding">12dp</item>
    </style>

    <style name="Slider" parent="Block">
        <item name="android:layout_height">48dp</item>
        <item name="android:max">100</item>
        <item name="android:saveEnabled">false</item>
    </style>

    <style name="Button" parent="Block">
        <item name="android:layout_marginTop">12dp</item>
        <item name="android:background">@drawable/button</item>
        <item name="android:minHeight">52dp</item>
        <item name="android:padding">10dp</item>
        <item name="android:stateListAnimator">@null</item>
        <item name="android:textAllCaps">false</item>
        <item name="android:textColor">@color/button_text</item>
        <item name="android:textSize">16sp</item>
    </style>

    <style name="Button.Quiet">
        <item name="android:background">?android:selectableItemBackground</item>
    </style>
</resources>
