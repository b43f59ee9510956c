package org.pocketderm

import kotlin.math.abs
import kotlin.math.max

private const val OPAQUE = 255
private const val BACKGROUND = 128 // mid-grey makes a photo neither too dark nor too bright
private const val STRIP_PIXELS = 1 shl 16

// Weights are in fixed point. With 8 bits for a sample, 22 leave room for the sum in an Int.
private const val WEIGHT_BITS = 22
private const val HALF = 1 shl (WEIGHT_BITS - 1)

/** The stretch of one axis that the photo covers, in decoded pixels. */
class Span(val start: Double, val length: Double)

/**
 * The picture as [side] × [side] × 3 RGB bytes, with transparency flattened onto grey.
 *
 * This is Pillow's `BILINEAR`, which the model was trained with: a triangle filter that widens
 * with the reduction. Android's own scaling reads four pixels, aliases, and changes verdicts.
 */
fun Picture.resize(
    side: Int,
    across: Span = Span(0.0, width.toDouble()),
    down: Span = Span(0.0, height.toDouble())
): ByteArray {
    require(width > 0 && height > 0 && side > 0) { "can't resize $width × $height to $side" }
    val horizontal = Filter(width, across, side)
    val stripRows = (STRIP_PIXELS / width).coerceIn(1, height)
    val strip = IntArray(stripRows * width)
    val rows = ArrayList<IntArray>(height)
    for (top in 0 until height step stripRows) {
        val count = minOf(stripRows, height - top)
        readRows(top, count, strip)
        flatten(strip, count * width)
        for (row in 0 until count) rows += horizontal.narrow(strip, row * width)
    }
    return Filter(height, down, side).blend(rows)
}

private fun flatten(argb: IntArray, count: Int) {
    for (index in 0 until count) {
        val pixel = argb[index]
        val alpha = pixel ushr 24
        if (alpha == OPAQUE) continue
        val behind = BACKGROUND * (OPAQUE - alpha) + OPAQUE / 2
        val red = ((pixel shr 16 and 0xFF) * alpha + behind) / OPAQUE
        val green = ((pixel shr 8 and 0xFF) * alpha + behind) / OPAQUE
        val blue = ((pixel and 0xFF) * alpha + behind) / OPAQUE
        argb[index] = pack(red, green, blue)
    }
}

private fun pack(red: Int, green: Int, blue: Int) = (red shl 16) or (green shl 8) or blue

/** Resamples [span] of a line of [length] pixels to [side] pixels. */
private class Filter(length: Int, span: Span, private val side: Int) {
    private val firsts = IntArray(side)
    private val weights = Array(side) { output ->
        val ratio = span.length / side
        val reach = max(ratio, 1.0)
        val centre = span.start + (output + 0.5) * ratio
        val first = (centre - reach + 0.5).toInt().coerceAtLeast(0)
        val end = (centre + reach + 0.5).toInt().coerceAtMost(length)
        val heights = DoubleArray(end - first) {
            max(0.0, 1 - abs(first + it + 0.5 - centre) / reach)
        }
        val scale = (1 shl WEIGHT_BITS) / heights.sum()
        firsts[output] = first
        IntArray(heights.size) { (heights[it] * scale + 0.5).toInt() }
    }

    /** Resamples the row that starts at [from]. */
    fun narrow(source: IntArray, from: Int) = IntArray(side) { output ->
        val taps = weights[output]
        val first = from + firsts[output]
        var red = HALF
        var green = HALF
        var blue = HALF
        for (tap in taps.indices) {
            val pixel = source[first + tap]
            red += (pixel shr 16 and 0xFF) * taps[tap]
            green += (pixel shr 8 and 0xFF) * taps[tap]
            blue += (pixel and 0xFF) * taps[tap]
        }
        pack(level(red), level(green), level(blue))
    }

    /** Resamples down the columns to RGB bytes, by whole rows, which the compiler vectorises. */
    fun blend(rows: List<IntArray>): ByteArray {
        val rgb = ByteArray(side * side * 3)
        val sums = IntArray(side)
        for (output in 0 until side) {
            for (channel in 0..2) {
                sums.fill(HALF)
                weights[output].forEachIndexed { tap, weight ->
                    accumulate(sums, rows[firsts[output] + tap], 16 - 8 * channel, weight)
                }
                val start = 3 * side * output + channel
                for (x in sums.indices) rgb[start + 3 * x] = level(sums[x]).toByte()
            }
        }
        return rgb
    }

    private fun accumulate(sums: IntArray, row: IntArray, shift: Int, weight: Int) {
        for (x in sums.indices) sums[x] += (row[x] shr shift and 0xFF) * weight
    }

    private fun level(sum: Int) = minOf(sum shr WEIGHT_BITS, 0xFF)
}
