package org.pocketderm

import android.graphics.Bitmap
import android.graphics.Color
import android.graphics.ColorSpace
import android.util.Size
import java.io.File
import java.nio.ByteBuffer
import java.util.zip.CRC32
import kotlin.random.Random
import org.json.JSONObject
import org.junit.Assert.assertEquals
import org.junit.Assert.assertThrows
import org.junit.Assert.assertTrue
import org.junit.Test
import org.pocketderm.PhotoException.Reason
import org.pocketderm.testing.Python
import org.pocketderm.testing.assertRefused
import org.pocketderm.testing.gaps
import org.pocketderm.testing.realPhotos

class DecodingTest : LibraryTest() {
    private fun gapsToPython(photo: File) =
        gaps(Python.pixels(photo, model.inputSize), pixels(photo))

    @Test
    fun `all eight orientations give Python's upright picture`() {
        // Reduced to a quarter, with padding along both sides.
        val (width, height) = model.inputSize * 8 + 1 to model.inputSize * 6 + 1
        val upright = pixels(draw("upright.png", width, height))
        for (orientation in 1..8) {
            val file = draw("$orientation.jpg", width, height, orientation)
            val photo = model.prepare(PhotoFile.read(file))
            assertEquals(width to height, photo.width to photo.height)
            assertTrue("$orientation", gapsToPython(file).max() <= 1)
            assertTrue("$orientation", gaps(upright, photo.pixels).average() < 2)
            val preview = PhotoFile.read(file).preview(400)
            assertEquals(400 to 300, preview.width to preview.height)
        }
    }

    @Test
    fun `a JPEG of any size and orientation lines up with Python's`() {
        val random = Random(0)
        val side = 32
        repeat(100) {
            val (width, height) = List(2) { random.nextInt(2 * side, 16 * side) }
            val file = draw("a.jpg", width, height, orientation = random.nextInt(1, 9))
            val photo = PhotoFile.read(file).prepare(side)
            assertEquals(width to height, photo.width to photo.height)
            assertTrue("$width×$height", gaps(Python.pixels(file, side), photo.pixels).max() <= 1)
        }
    }

    @Test
    fun `a PNG and a WebP are turned upright too`() {
        for (format in listOf("png", "webp")) {
            for (orientation in 1..8) {
                val file = draw("$orientation.$format", 300, 200, orientation)
                assertTrue(file.name, gapsToPython(file).max() <= 1)
            }
        }
    }

    @Test
    fun `a JPEG is decoded as small as the format allows`() {
        val (jpeg, png) = listOf("a.jpg", "a.png").map { draw(it, 8, 8).readBytes() }
        for ((shortSide, expected) in listOf(119 to 1, 120 to 2, 479 to 4, 480 to 8, 999 to 8)) {
            assertEquals(expected, reduction(jpeg, Size(1000, shortSide), side = 40))
        }
        assertEquals(1, reduction(png, Size(4000, 3000), side = 40))
        assertEquals(4, reduction(png, Size(16_000, 12_000), side = 40))
    }

    @Test
    fun `real files give Python's pixels`() {
        // Robolectric has no HEIC or AVIF decoder: a phone's are part of its media service.
        val photos = listOf("orientation", "colour", "phone", "modes")
            .flatMap { realPhotos("formats/$it").listFiles()!!.sorted() }
            .filter { it.extension !in setOf("heic", "heif", "avif") }
        val means = photos.associate { photo ->
            val gaps = gapsToPython(photo)
            println(
                "%-28s mean gap %.2f, largest %d".format(photo.name, gaps.average(), gaps.max())
            )
            photo.name to gaps.average()
        }
        // Python converts colour after resizing, and Android before. With inks, that matters more.
        val far = means.filter { (name, mean) -> mean > if ("cmyk" in name) 2.0 else 0.5 }
        assertEquals(emptyMap<String, Double>(), far)
    }

    @Test
    fun `a bitmap is flattened onto grey, and converted to sRGB`() {
        fun colourOf(bitmap: Bitmap) = bitmap.prepare(1).pixels.map { it.toUByte().toInt() }
        val clear = Bitmap.createBitmap(4, 4, Bitmap.Config.ARGB_8888)
        assertEquals(listOf(128, 128, 128), colourOf(clear))
        clear.eraseColor(Color.argb(51, 255, 0, 0)) // a fifth red, and four fifths grey
        assertEquals(listOf(153, 102, 102), colourOf(clear))

        val p3 = ColorSpace.get(ColorSpace.Named.DISPLAY_P3)
        val wide = Bitmap.createBitmap(1, 1, Bitmap.Config.ARGB_8888, true, p3)
        wide.copyPixelsFromBuffer(ByteBuffer.wrap(byteArrayOf(40, 120, 40, -1)))
        val expected = ColorSpace.connect(p3).transform(40 / 255f, 120 / 255f, 40 / 255f)
        expected.zip(colourOf(wide)) { level, got -> assertEquals(level * 255, got.toFloat(), 1f) }
    }

    @Test
    fun `half a picture is never judged`() {
        val random = Random(0)
        for (format in listOf("jpg", "png", "webp", "gif", "bmp")) {
            val whole = draw("a.$format", 640, 480).readBytes()
            val lengths = List(20) { random.nextInt(12, whole.size * 99 / 100) } + (12..200 step 9)
            for (cut in lengths.map(whole::copyOf)) {
                assertRefused(Reason.DAMAGED, "cut short") { model.predict(cut) }
            }
        }
    }

    @Test
    fun `a JPEG that stops early is refused, even with its end marker`() {
        val whole = draw("a.jpg", 640, 480).readBytes()
        for (percent in listOf(10, 50, 98)) {
            val patched = whole.copyOf(whole.size * percent / 100) + whole.takeLast(2)
            assertRefused(Reason.DAMAGED, "cut short") { model.predict(patched) }
        }
    }

    @Test
    fun `a JPEG that is grey by itself is read`() {
        val file = folder.root.resolve("grey.jpg")
        val kinds = listOf("optimize", "progressive", "subsampling", "restart_marker_rows")
        for (option in kinds) {
            Python.call("draw_grey", file.path, JSONObject().put(option, 1))
            assertTrue(option, PhotoFile.read(file).preview(1000).hasGreyCorner())
            assertTrue(option, gapsToPython(file).max() <= 1)
        }
    }

    @Test
    fun `the second look at a grey JPEG refuses no real one`() {
        val files = listOf("formats/phone", "formats/colour", "formats/modes", "rash/images")
            .flatMap { realPhotos(it).listFiles()!!.sorted().take(100) }
            .map(File::readBytes)
        val unmarked = files.filter { it.isJpeg }.mapNotNull(::withoutEndMarker)
        assertTrue(unmarked.size > 100)
        for (file in unmarked) assertEquals(3, PhotoFile(file).prepare(1).pixels.size)
    }

    @Test
    fun `a PNG's gamma is ignored, as it was in training`() {
        val file = draw("a.png", 300, 200)
        val gamma = ByteBuffer.allocate(16).putInt(4).put("gAMA".toByteArray()).putInt(100_000)
        gamma.putInt(CRC32().apply { update(gamma.array(), 4, 8) }.value.toInt())
        val afterHeader = 33
        file.writeBytes(
            file.readBytes().run {
                copyOf(afterHeader) + gamma.array() +
                    drop(afterHeader)
            }
        )
        assertTrue(gapsToPython(file).max() <= 1)
    }

    @Test
    fun `garbled files give an answer or a typed error, and nothing else`() {
        val random = Random(0)
        val outcomes = listOf("jpg", "png", "webp", "gif").flatMap { format ->
            val whole = draw("a.$format", 65, 49, orientation = 6).readBytes()
            List(40) {
                val garbled = whole.clone()
                repeat(3) { garbled[random.nextInt(400)] = random.nextInt().toByte() }
                runCatching { PhotoFile(garbled).prepare(12) }.exceptionOrNull()?.javaClass
            }
        }
        assertEquals(setOf(null, PhotoException::class.java), outcomes.toSet())
    }

    @Test
    fun `what is no photo says so`() {
        assertRefused(Reason.NOT_A_PHOTO, "not a photo") { model.predict("<html>".toByteArray()) }
        assertRefused(Reason.NOT_A_PHOTO, "save the photo as a JPEG") {
            model.predict(ByteArray(4) + "ftypheic".toByteArray() + ByteArray(64))
        }
        for (file in realPhotos("formats/broken").listFiles()!!) {
            assertThrows(file.name, PhotoException::class.java) { model.predict(file) }
        }
    }

    @Test
    fun `too many pixels are refused from the header`() {
        val bytes = draw("a.jpg", 16, 16).readBytes()
        val frame = bytes.indices.first { bytes.hasAt(it, "\u00FF\u00C0") }
        ByteBuffer.wrap(bytes).putShort(frame + 5, 20_000).putShort(frame + 7, 20_000)
        assertRefused(Reason.TOO_LARGE, "20000x20000") { model.predict(bytes) }
    }
}
