<?xml version="1.0" encoding="utf-8"?>
<resources>
    <color name="page">#121817</color>
    <color name="card">#1c2524</color>
    <color name="ink">#e9eeec</color>
    <color name="soft">#a9b6b3</color>
    <color name="line">#36423f</color>
    <color name="accent">#7fd1c8</color>
    <color name="on_accent">#0c2422</color>
    <color name="chosen">#1f3835</color>
    <color name="today">#f3c06b</color>
    <color name="today_fill">#33280f</color>
    <color name="emergency">#ffa39a</color>
    <color name="emergency_fill">#3d1a17</color>
</resources>
