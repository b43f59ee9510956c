package org.pocketderm

import java.awt.image.BufferedImage
import javax.imageio.ImageIO
import kotlin.random.Random
import org.junit.Assert.assertEquals
import org.junit.Assert.assertTrue
import org.junit.Rule
import org.junit.Test
import org.junit.rules.TemporaryFolder
import org.pocketderm.testing.Python
import org.pocketderm.testing.gaps

class ResizeTest {
    @get:Rule val folder = TemporaryFolder()

    private class Pixels(override val width: Int, val all: IntArray) : Picture {
        override val height = all.size / width

        override fun readRows(top: Int, count: Int, argb: IntArray) {
            all.copyInto(argb, 0, top * width, (top + count) * width)
        }
    }

    private fun greys(vararg levels: Int) =
        Pixels(levels.size, levels.map { it * 0x010101 or (0xFF shl 24) }.toIntArray())

    private fun ByteArray.firstRow(side: Int) = List(side) { this[3 * it].toUByte().toInt() }

    @Test
    fun `the filter is a triangle that widens`() {
        // Halving weighs by 1, 3, 3, 1, and the edge cuts off the outer one.
        assertEquals(listOf(50, 160), greys(0, 70, 140, 210).resize(2).firstRow(2))
        assertEquals(listOf(0, 50, 150, 200), greys(0, 200).resize(4).firstRow(4))
    }

    @Test
    fun `a span chooses the stretch`() {
        val resized = greys(0, 70, 140, 210).resize(2, across = Span(1.0, 2.0))
        assertEquals(listOf(70, 140), resized.firstRow(2))
    }

    @Test
    fun `noise of any shape and transparency comes within one level of Python`() {
        val random = Random(0)
        val shapes = listOf(1 to 1, 1 to 900, 70_000 to 2, 160 to 160, 1200 to 900) +
            List(40) { random.nextInt(1, 500) to random.nextInt(1, 500) }
        val worst = shapes.mapIndexed { index, (width, height) ->
            val alpha = if (index % 2 == 0) 0xFF shl 24 else 0
            val noise = IntArray(width * height) { random.nextInt() or alpha }
            val image = BufferedImage(width, height, BufferedImage.TYPE_INT_ARGB)
            image.setRGB(0, 0, width, height, noise, 0, width)
            val file = folder.newFile().also { ImageIO.write(image, "png", it) }
            val side = listOf(64, 160, 224).random(random)
            gaps(Python.pixels(file, side), Pixels(width, noise).resize(side)).max()
        }
        println("resize: at most ${worst.max()} levels from Python's, in ${worst.size} pictures")
        assertTrue("$worst", worst.max() <= 1)
    }
}
