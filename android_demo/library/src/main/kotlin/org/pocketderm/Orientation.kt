package org.pocketderm

import android.graphics.Bitmap
import android.graphics.Matrix
import android.media.ExifInterface
import android.util.Size
import java.io.IOException

/** What makes a stored picture upright: a turn clockwise, then a mirror. In EXIF's order. */
internal enum class Orientation(private val degrees: Int, private val mirrored: Boolean) {
    NORMAL(0, false),
    FLIP_HORIZONTAL(0, true),
    ROTATE_180(180, false),
    FLIP_VERTICAL(180, true),
    TRANSPOSE(90, true),
    ROTATE_90(90, false),
    TRANSVERSE(270, true),
    ROTATE_270(270, false);

    /** Whether the last stored row or column comes to the upright picture's left, or top. */
    val endsAtLeft get() = (degrees == 90 || degrees == 180) != mirrored
    val endsAtTop get() = degrees >= 180

    fun upright(stored: Size) = if (degrees % 180 ==
        0
    ) {
        stored
    } else {
        Size(stored.height, stored.width)
    }

    /** Uses [stored] up. */
    fun upright(stored: Bitmap): Bitmap {
        if (this == NORMAL) return stored
        val turn = Matrix().apply { setRotate(degrees.toFloat()) }
        if (mirrored) turn.postScale(-1f, 1f)
        return Bitmap.createBitmap(stored, 0, 0, stored.width, stored.height, turn, false)
            .also { stored.recycle() }
    }

    companion object {
        /** As in a browser, unreadable EXIF means upright. */
        fun of(file: ByteArray): Orientation = try {
            val tag = ExifInterface(file.inputStream())
                .getAttributeInt(ExifInterface.TAG_ORIENTATION, ExifInterface.ORIENTATION_NORMAL)
            entries.getOrElse(tag - 1) { NORMAL }
        } catch (_: IOException) {
            NORMAL
        }
    }
}
