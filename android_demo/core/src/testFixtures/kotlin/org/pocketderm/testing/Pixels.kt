package org.pocketderm.testing

import kotlin.math.abs
import org.junit.Assert.assertEquals

/** How far apart two pictures are, in levels, sample by sample. */
fun gaps(expected: ByteArray, got: ByteArray): IntArray {
    assertEquals("samples", expected.size, got.size)
    return IntArray(got.size) { abs(expected[it].toUByte().toInt() - got[it].toUByte().toInt()) }
}
