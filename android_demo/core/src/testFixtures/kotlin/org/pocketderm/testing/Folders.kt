package org.pocketderm.testing

import java.io.File
import org.junit.Assume.assumeTrue

/** The export that the build was given. Tests assume nothing about its labels or its answers. */
val modelFolder = File(System.getProperty("pocketderm.model"))
val onnxModel = modelFolder.resolve("model.onnx")
val tfliteModel = modelFolder.resolve("model.tflite")

/** A file or folder among the real photos, which are no part of the project. Else skips the test. */
fun realPhotos(path: String): File = File(System.getProperty("pocketderm.photos"), path).also {
    assumeTrue("no real photos at $it; POCKETDERM_DATA names their folder", it.exists())
}
