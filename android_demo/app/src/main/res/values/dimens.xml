<?xml version="1.0" encoding="utf-8"?>
<resources>
    <dimen name="page_width">576dp</dimen>
    <dimen name="photo_height">320dp</dimen>
    <dimen name="bullet_gap">10dp</dimen>
</resources>
