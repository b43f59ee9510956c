package org.pocketderm

import android.graphics.Bitmap
import android.graphics.Color
import android.util.Size
import java.nio.ByteBuffer

private const val MARKER = 0xFF
private const val START_OF_SCAN = 0xDA
private const val END_OF_IMAGE = 0xD9
private val START_OF_FRAME = 0xC0..0xC2
private val RESTARTS = 0xD0..0xD7
private const val HEIGHT = 5 // offsets in the frame's segment
private const val WIDTH = 7
private const val READ_AHEAD = 16 // bytes that the decoder may fetch past a whole picture's last

internal val ByteArray.isJpeg get() = hasAt(0, "\u00FF\u00D8\u00FF")

/** A JPEG's size before it is turned upright, or null for any other file. */
internal fun storedSize(file: ByteArray): Size? = file.segment(START_OF_FRAME)
    ?.let { Size(file.wordAt(it + WIDTH), file.wordAt(it + HEIGHT)) }

/**
 * A JPEG with each odd side one pixel longer. Its blocks already hold that pixel, as padding.
 *
 * Asked to halve an odd side, Android decodes at full size and scales by a filter of its own.
 */
internal fun withEvenSides(file: ByteArray): ByteArray {
    val frame = file.segment(START_OF_FRAME) ?: return file
    val even = ByteBuffer.wrap(file.clone())
    for (side in listOf(frame + HEIGHT, frame + WIDTH)) {
        even.putShort(side, (file.wordAt(side) + file.wordAt(side) % 2).toShort())
    }
    return even.array()
}

/** Whether the decoder may have painted the picture's end, whichever way it was turned. */
internal fun Bitmap.hasGreyCorner(): Boolean = listOf(0, width - 1).any { x ->
    listOf(0, height - 1).map { y -> getPixel(x, y) }.any { pixel ->
        listOf(Color::red, Color::green, Color::blue).all { it(pixel) in 126..130 }
    }
}

/**
 * A JPEG of one scan with padding in place of its end marker, or null for any other file.
 *
 * When the data stops early at that marker, Android paints the rest grey and reports nothing.
 * Without the marker, it reports that the data ran out.
 */
internal fun withoutEndMarker(file: ByteArray): ByteArray? = with(file) {
    val scan = segment(START_OF_SCAN..START_OF_SCAN) ?: return null
    val end = (after(scan) until size - 1).firstOrNull {
        byteAt(it) == MARKER && byteAt(it + 1) != 0 && byteAt(it + 1) !in RESTARTS
    }
    if (end == null || byteAt(end + 1) != END_OF_IMAGE) return null
    copyOf(end + READ_AHEAD).apply { fill(0, end) }
}

/** Where the main picture's first segment of these [kinds] starts. */
private fun ByteArray.segment(kinds: IntRange): Int? = generateSequence(2, ::after)
    .takeWhile { isJpeg && it in 0 until size - WIDTH - 1 && byteAt(it) == MARKER }
    .firstOrNull { byteAt(it + 1) in kinds }

private fun ByteArray.after(segment: Int) = segment + 2 + wordAt(segment + 2)

private fun ByteArray.byteAt(index: Int) = this[index].toInt() and 0xFF

private fun ByteArray.wordAt(index: Int) = byteAt(index) shl 8 or byteAt(index + 1)
