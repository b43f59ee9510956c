package org.pocketderm

import android.graphics.Bitmap
import android.graphics.Color

private const val MARKER = 0xFF
private const val START_OF_SCAN = 0xDA
private const val END_OF_IMAGE = 0xD9
private val RESTARTS = 0xD0..0xD7
private const val READ_AHEAD = 16 // bytes that the decoder may fetch past a whole picture's last

// When a JPEG's data stops early at an end marker, Android paints the rest grey and reports
// nothing. Without the marker, it reports that the data ran out.

internal val ByteArray.isJpeg get() = hasAt(0, "\u00FF\u00D8\u00FF")

/** Whether the decoder may have painted the picture's end, whichever way it was turned. */
internal fun Bitmap.hasGreyCorner(): Boolean = listOf(0, width - 1).any { x ->
    listOf(0, height - 1).map { y -> getPixel(x, y) }.any { pixel ->
        listOf(Color::red, Color::green, Color::blue).all { it(pixel) in 126..130 }
    }
}

/** A JPEG of one scan with padding in place of its end marker, or null for any other file. */
internal fun withoutEndMarker(file: ByteArray): ByteArray? {
    fun at(index: Int) = file[index].toInt() and 0xFF
    var position = 2
    do {
        if (position + 4 > file.size || at(position) != MARKER) return null
        val segment = at(position + 1)
        position += 2 + (at(position + 2) shl 8 or at(position + 3))
    } while (segment != START_OF_SCAN)

    val end = (position until file.size - 1)
        .firstOrNull { at(it) == MARKER && at(it + 1) != 0 && at(it + 1) !in RESTARTS }
    if (end == null || at(end + 1) != END_OF_IMAGE) return null
    return file.copyOf(end + READ_AHEAD).apply { fill(0, end) }
}
