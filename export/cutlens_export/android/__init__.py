"""Building, signing and checking the APK, without Gradle or the Android SDK."""
