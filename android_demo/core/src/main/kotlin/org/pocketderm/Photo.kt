package org.pocketderm

/** A decoded picture, upright and in sRGB. It is read in strips, so it is never copied whole. */
interface Picture {
    val width: Int
    val height: Int

    /** Fills [argb] with [count] rows from [top] down, as 0xAARRGGBB, not premultiplied. */
    fun readRows(top: Int, count: Int, argb: IntArray)
}

/** A photo, ready for a model. */
class Photo(
    /** S × S × 3: the whole photo, upright, in sRGB. */
    val pixels: ByteArray,
    /** Of the upright photo at full size. */
    val width: Int,
    val height: Int
)
