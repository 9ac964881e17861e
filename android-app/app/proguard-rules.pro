-keep class org.cutlens.app.** { *; }

# Native code finds these by name.
-keep class org.pytorch.** { *; }
-keep class com.facebook.** { *; }

-keepclassmembers enum * {
    public static **[] values();
    public static ** valueOf(java.lang.String);
}

-dontobfuscate
-dontwarn javax.annotation.**
-dontwarn org.jetbrains.annotations.**
