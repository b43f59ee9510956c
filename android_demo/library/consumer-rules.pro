# LiteRT's native code finds these classes by name.
-keep class org.tensorflow.lite.** { *; }
