package org.pocketderm

import android.graphics.Bitmap

/** A photo's file to the upright sRGB square that a model takes. */
internal fun PhotoFile.prepare(side: Int): Photo {
    val orientation by lazy { Orientation.of(bytes) }
    val odd = storedSize(bytes)
        ?.takeIf { (it.width % 2 == 1 || it.height % 2 == 1) && reduction(bytes, it, side) == 2 }
    val decoded = decode(if (odd == null) bytes else withEvenSides(bytes)) { size ->
        setTargetSampleSize(reduction(bytes, odd ?: size, side))
    }
    val bitmap = decoded.bitmap
    val size = odd?.let { orientation.upright(it) } ?: decoded.size

    // A reduced JPEG's last row and column are partly padding, which the spans leave out.
    fun span(full: Int, reduced: Int, endsFirst: () -> Boolean): Span {
        val length = full.toDouble() / reduction(bytes, size, side)
        val padding = reduced - length
        if (!bytes.isJpeg || padding <= 0) return Span(0.0, reduced.toDouble())
        return Span(if (endsFirst()) padding else 0.0, length)
    }
    try {
        val across = span(size.width, bitmap.width) { orientation.endsAtLeft }
        val down = span(size.height, bitmap.height) { orientation.endsAtTop }
        val pixels = withinMemory { BitmapPicture(bitmap).resize(side, across, down) }
        return Photo(pixels, size.width, size.height)
    } finally {
        bitmap.recycle()
    }
}

/** The same for an upright bitmap in any configuration and colour space, which is left as it is. */
internal fun Bitmap.prepare(side: Int): Photo = withinMemory {
    fun unreadable(why: String) = PhotoException(PhotoException.Reason.UNREADABLE, why)
    if (isRecycled) throw unreadable("the bitmap has been recycled")
    val readable = when (config) {
        Bitmap.Config.HARDWARE -> copy(Bitmap.Config.ARGB_8888, false)
        else -> this
    } ?: throw unreadable("the bitmap can't be copied from graphics memory")
    try {
        Photo(BitmapPicture(readable).resize(side), width, height)
    } finally {
        if (readable !== this) readable.recycle()
    }
}

private class BitmapPicture(private val bitmap: Bitmap) : Picture {
    override val width = bitmap.width
    override val height = bitmap.height

    // getPixels converts to sRGB, and undoes premultiplication.
    override fun readRows(top: Int, count: Int, argb: IntArray) =
        bitmap.getPixels(argb, 0, width, 0, top, width, count)
}
