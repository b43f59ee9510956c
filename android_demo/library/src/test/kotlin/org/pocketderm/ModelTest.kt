package org.pocketderm

import android.graphics.BitmapFactory
import android.net.Uri
import java.io.File
import java.io.InputStream
import java.io.RandomAccessFile
import org.json.JSONArray
import org.junit.Assert.assertEquals
import org.junit.Assert.assertFalse
import org.junit.Assert.assertTrue
import org.junit.Test
import org.pocketderm.testing.OnnxEngine
import org.pocketderm.testing.Python
import org.pocketderm.testing.assertRefused
import org.pocketderm.testing.modelFolder
import org.pocketderm.testing.onnxModel
import org.pocketderm.testing.realPhotos
import org.robolectric.Shadows.shadowOf

class ModelTest : LibraryTest() {
    private val vectors = modelFolder.resolve("vectors")
    private val picture = vectors.walk().filter { it.extension == "png" }.maxBy(File::length)
    private val uri = Uri.parse("content://photos/1")

    private fun provide(open: () -> InputStream) =
        shadowOf(context.contentResolver).registerInputStreamSupplier(uri, open)

    @Test
    fun `the test vectors pass`() {
        val checks = verifyVectors(model.description, { vectors.resolve(it).readBytes() }) {
            model.predict(it)
        }
        println("test vectors: ${checks.count { it.passed }} of ${checks.size} pass")
        assertEquals(emptyList<VectorCheck>(), checks.filterNot { it.passed })
    }

    @Test
    fun `the verdict is Python's for 98 percent of real photos`() {
        val data = realPhotos("rash")
        val (header, rows) = data.resolve("labels.csv").readLines().map { it.split(",") }
            .let { it.first() to it.drop(1) }
        val photos = rows.filter { it[header.indexOf("split")] == "test" }
            .map { data.resolve(it[header.indexOf("image")]) }
        val same = photos.count { photo ->
            val expected = Python.call("predict", photo.path)
            val got = model.predict(photo)
            got.verdict.id == expected.getString("verdict") &&
                JSONArray(got.candidates) == expected.getJSONArray("candidates")
        }
        println("real photos: Python's verdict and candidates for $same of ${photos.size}")
        assertTrue(photos.isNotEmpty() && same >= 0.98 * photos.size)
    }

    @Test
    fun `a Uri, a file, bytes and a bitmap give one answer`() {
        val expected = model.predict(picture)
        val bitmap = BitmapFactory.decodeFile(picture.path)
        provide(picture::inputStream)
        assertEquals(expected, model.predict(uri))
        assertEquals(expected, model.predict(picture.readBytes()))
        assertEquals(expected, model.predict(bitmap))
        assertFalse(bitmap.isRecycled)
    }

    @Test
    fun `a photo that can't be had names the cause`() {
        val unreadable = PhotoException.Reason.UNREADABLE
        assertRefused(unreadable, "gone.jpg") { model.predict(folder.root.resolve("gone.jpg")) }
        assertRefused(unreadable, "directory") { model.predict(folder.root) }
        provide { throw SecurityException("Permission Denial") }
        assertRefused(unreadable, "Permission Denial") { model.predict(uri) }
        val recycled = BitmapFactory.decodeFile(picture.path).apply { recycle() }
        assertRefused(unreadable, "recycled") { model.predict(recycled) }
        assertRefused(PhotoException.Reason.EMPTY, "empty") { model.predict(folder.newFile()) }
    }

    @Test
    fun `reading stops at the limit`() {
        val huge = folder.newFile()
        RandomAccessFile(huge, "rw").use { it.setLength(MAX_BYTES + 1L) }
        assertRefused(PhotoException.Reason.TOO_LARGE, "200 MB") { model.predict(huge) }
        provide {
            object : InputStream() {
                override fun read() = 0

                override fun read(buffer: ByteArray) = buffer.size
            }
        }
        assertRefused(PhotoException.Reason.TOO_LARGE, "200 MB") { model.predict(uri) }
    }

    @Test
    fun `a bad model names the file and the cause`() {
        assertRefused(ModelException.Reason.UNREADABLE, "assets/model.tflite: no such file") {
            Pocketderm.load(context)
        }
        assertRefused(ModelException.Reason.FOREIGN, "${picture.name}: not a pocketderm model") {
            Pocketderm.load(context, picture)
        }
        val cut = folder.newFile("cut.onnx").apply {
            writeBytes(onnxModel.readBytes().copyOf(9999))
        }
        assertRefused(ModelException.Reason.TRUNCATED, "cut.onnx: truncated") {
            Pocketderm.load(context, cut, engine = OnnxEngine)
        }
        assertRefused(ModelException.Reason.ENGINE, "use the model's .tflite") {
            Pocketderm.load(context, onnxModel)
        }
    }
}
