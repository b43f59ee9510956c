package org.pocketderm.demo

import android.graphics.Bitmap
import android.graphics.Rect
import kotlin.math.roundToInt

private const val MAX_MAGNIFICATION = 4

/** A part of a photo, with the photo's shape. Each field is a slider, from 0 to 1. */
data class Crop(val zoom: Float = 0f, val x: Float = 0.5f, val y: Float = 0.5f) {
    val isWhole get() = zoom == 0f
    private val magnification get() = 1 + zoom * (MAX_MAGNIFICATION - 1)

    fun boundsIn(photo: Bitmap): Rect {
        val width = (photo.width / magnification).roundToInt().coerceAtLeast(1)
        val height = (photo.height / magnification).roundToInt().coerceAtLeast(1)
        val left = ((photo.width - width) * x).roundToInt()
        val top = ((photo.height - height) * y).roundToInt()
        return Rect(left, top, left + width, top + height)
    }

    fun cut(photo: Bitmap): Bitmap =
        boundsIn(photo).run { Bitmap.createBitmap(photo, left, top, width(), height()) }

    /** After a drag by these shares of the visible width and height. */
    fun dragged(across: Float, down: Float): Crop {
        if (isWhole) return this
        val hidden = magnification - 1 // in visible widths
        return copy(
            x = (x - across / hidden).coerceIn(0f, 1f),
            y = (y - down / hidden).coerceIn(0f, 1f)
        )
    }
}
