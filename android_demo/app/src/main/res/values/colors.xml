<?xml version="1.0" encoding="utf-8"?>
<resources>
    <color name="brand">#17605c</color>
    <color name="page">#f6f5f1</color>
    <color name="card">#ffffff</color>
    <color name="ink">#1d2726</color>
    <color name="soft">#52605e</color>
    <color name="line">#d5d8d3</color>
    <color name="accent">#17605c</color>
    <color name="on_accent">#ffffff</color>
    <color name="chosen">#e3f0ee</color>
    <color name="today">#8a5200</color>
    <color name="today_fill">#fff3dc</color>
    <color name="emergency">#a3211b</color>
    <color name="emergency_fill">#fdeae7</color>
</resources>
