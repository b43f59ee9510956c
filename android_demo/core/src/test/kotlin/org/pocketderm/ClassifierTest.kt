package org.pocketderm

import java.util.concurrent.Callable
import java.util.concurrent.Executors
import kotlin.random.Random
import org.junit.Assert.assertEquals
import org.junit.Assert.assertNull
import org.junit.Assert.assertThrows
import org.junit.Test
import org.pocketderm.ModelException.Reason
import org.pocketderm.testing.OnnxEngine
import org.pocketderm.testing.ScriptedEngine
import org.pocketderm.testing.assertRefused
import org.pocketderm.testing.onnxModel
import org.pocketderm.testing.sealedFile

class ClassifierTest {
    private fun judge(vararg outputs: Pair<String, FloatArray>, shortSide: Int = 4) =
        Classifier.start(sealedFile(), ScriptedEngine(*outputs))
            .judge(Photo(ByteArray(8 * 8 * 3), 100, shortSide))

    @Test
    fun `a match names the candidate, not the likeliest class`() = with(judge()) {
        assertEquals(Verdict.MATCH to "ant", verdict to label)
        assertEquals(mapOf("ant" to 0.3f, "bee" to 0.2f, "cat" to 0.5f), probabilities)
        assertEquals(listOf(listOf(0f, 1f), listOf(0f, 0f)), heatmap)
    }

    @Test
    fun `uncertain lists the likeliest first, and has no label`() {
        val prediction = judge(
            "verdict" to floatArrayOf(0f, 1f, 0f, 0f),
            "candidates" to floatArrayOf(0f, 1f, 1f)
        )
        assertEquals(Verdict.UNCERTAIN, prediction.verdict)
        assertEquals(listOf("cat", "bee"), prediction.candidates)
        assertNull(prediction.label)
    }

    @Test
    fun `any output that is not finite gives unknown`() {
        for ((name, output) in ScriptedEngine().run(ByteArray(0))) {
            for (bad in listOf(Float.NaN, Float.NEGATIVE_INFINITY)) {
                val prediction = judge(name to output.clone().also { it[it.lastIndex] = bad })
                assertEquals(name, Verdict.UNKNOWN, prediction.verdict)
                assertEquals(emptyList<String>(), prediction.candidates)
            }
        }
    }

    @Test
    fun `a small photo is too small, not blurred`() {
        val problems = "problems" to floatArrayOf(1f, 0f, 1f)
        assertEquals(listOf(Problem.TOO_DARK, Problem.BLURRED), judge(problems).problems)
        val small = judge(problems, shortSide = 3)
        assertEquals(listOf(Problem.TOO_DARK, Problem.TOO_SMALL), small.problems)
        assertEquals(Verdict.RETAKE to null, judge(shortSide = 3).run { verdict to label })
    }

    @Test
    fun `a graph that doesn't fit its description fails on loading, and is freed`() {
        val engine = ScriptedEngine("heatmap" to FloatArray(9))
        assertRefused(Reason.DAMAGED, "outputs") { Classifier.start(sealedFile(), engine) }
        assertEquals(1, engine.closings)
    }

    @Test
    fun `an engine's own failure is typed`() {
        assertRefused(Reason.ENGINE, "can't run") { Classifier.start(sealedFile(), OnnxEngine) }
        assertRefused(Reason.ENGINE, "no libLiteRt here") {
            Classifier.start(sealedFile(), { _, _ ->
                throw UnsatisfiedLinkError("no libLiteRt\nhere")
            })
        }
    }

    @Test
    fun `a closed model refuses, and is freed once`() {
        val engine = ScriptedEngine()
        val classifier = Classifier.start(sealedFile(), engine)
        repeat(2) { classifier.close() }
        assertEquals(1, engine.closings)
        assertThrows(IllegalStateException::class.java) {
            classifier.judge(Photo(ByteArray(8 * 8 * 3), 8, 8))
        }
    }

    @Test
    fun `threads never share an engine's buffers`() {
        val real = OnnxEngine.start(onnxModel.readBytes(), 1)
        val buffered = object : Engine by real {
            private var input = ByteArray(0)

            override fun run(pixels: ByteArray): Map<String, FloatArray> {
                input = pixels
                Thread.sleep(1)
                return real.run(input)
            }
        }
        Classifier.start(onnxModel.readBytes(), { _, _ -> buffered }).use { classifier ->
            val side = classifier.description.inputSize
            val photos = List(16) { Photo(Random(it).nextBytes(side * side * 3), side, side) }
            val pool = Executors.newFixedThreadPool(4)
            val together = pool.invokeAll(photos.map { Callable { classifier.judge(it) } })
            pool.shutdown()
            assertEquals(photos.map(classifier::judge), together.map { it.get() })
        }
    }
}
