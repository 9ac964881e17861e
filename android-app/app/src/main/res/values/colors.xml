<?xml version="1.0" encoding="utf-8"?>
<resources>
    <color name="page">#FFFFFF</color>
    <color name="card">#ECEFF3</color>
    <color name="ink">#16191D</color>
    <color name="faint_ink">#4D5560</color>
    <color name="accent">#174F8F</color>
    <color name="on_accent">#FFFFFF</color>
    <color name="caution">#8A5A00</color>
    <color name="practice">#FFDD70</color>
    <color name="match">#1B6B32</color>
    <color name="mismatch">#B3261E</color>
</resources>
