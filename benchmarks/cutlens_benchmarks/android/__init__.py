"""Timing the app on a phone or emulator, over adb."""
