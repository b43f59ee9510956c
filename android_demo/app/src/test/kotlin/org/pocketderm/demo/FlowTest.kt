package org.pocketderm.demo

import android.graphics.Color
import android.os.Looper
import org.json.JSONObject
import org.junit.Assert.assertArrayEquals
import org.junit.Assert.assertEquals
import org.junit.Assert.assertNotEquals
import org.junit.Assert.assertTrue
import org.junit.Test
import org.pocketderm.Verdict
import org.pocketderm.testing.modelFolder
import org.pocketderm.testing.tfliteModel

private const val EMERGENCY = "Get emergency care now"
private const val TODAY = "Call your doctor"
private const val HEATMAP = "Show where the model looked"

class FlowTest : AppTest() {
    private fun verdict(verdict: Verdict) =
        "verdict" to FloatArray(4).also { it[verdict.ordinal] = 1f }

    @Test
    fun `the real model's verdicts reach the screen, from off the main thread`() {
        val folder = modelFolder.resolve("vectors")
        val all = JSONObject(folder.resolve("vectors.json").readText()).getJSONArray("vectors")
        start()
        tap("None of these apply")
        for (vector in List(all.length(), all::getJSONObject)) {
            pick(folder.resolve(vector.getString("picture")))
            tap("Check this photo")
            val verdict = Verdict.valueOf(vector.getString("verdict").uppercase())
            val description = app.model.description
            assertShown(app.advice.about(verdict).text, app.advice.disclaimer, description.expects)
            assertShown("What to do next", description.terms)
            if (verdict == Verdict.MATCH) {
                assertShown(description.displayName(vector.getString("label")))
            }
            tap("Check another photo")
        }
        assertEquals(all.length() + 1, app.runs.size)
        assertTrue(app.runs.none { (_, thread) -> thread == Looper.getMainLooper().thread })
    }

    @Test
    fun `each sign gets its advice without a photo, even if the model is broken`() {
        app.file = folder.newFile()
        start()
        assertShown("Photos can’t be checked", "the file is empty")
        for ((id, sign) in app.advice.signs) {
            tick(id)
            tap("See what to do")
            assertShown(sign.text, if (sign.level == Level.EMERGENCY) EMERGENCY else TODAY)
            assertHidden("Your photo")
            tap("Change my answers")
            tick(id)
        }
    }

    @Test
    fun `no verdict lowers the urgency of the answers`() {
        for (verdict in Verdict.entries) {
            val urgent = app.advice.nextStep(setOf("pain", "eye"), verdict, listOf("acne"))
            assertEquals(Level.EMERGENCY to EMERGENCY, urgent.level to urgent.title)
        }
        script("problems" to floatArrayOf(1f, 0f, 0f))
        start()
        tick("pain")
        tap("See what to do")
        tap("Check a photo as well")
        assertShown(TODAY, "72 hours")
        pick(halves)
        tap("Check this photo")
        assertShown(TODAY, "72 hours", "Please take another photo", "too dark")
    }

    @Test
    fun `shingles among the candidates raises it, and an unknown label gets its name`() {
        script(verdict(Verdict.UNCERTAIN), "candidates" to floatArrayOf(0f, 1f, 1f))
        checkWithNoSigns()
        assertShown(TODAY, "72 hours", "OWN\n\nZOSTER\nA painful rash")
    }

    @Test
    fun `a rejected guess is neither named nor mapped`() {
        script(verdict(Verdict.UNKNOWN))
        checkWithNoSigns()
        assertShown("rules nothing out")
        assertHidden("ACNE", "OWN", HEATMAP)
    }

    @Test
    fun `the heat map tints where the model looked`() {
        script() // the top right cell
        checkWithNoSigns()
        fun corners() = draw(activity.requireViewById(R.id.picture))
            .run { listOf(getPixel(2, 2), getPixel(width - 3, 2), getPixel(width - 3, height - 3)) }
        assertEquals(listOf(Color.RED, Color.GREEN, Color.GREEN), corners())
        tap(HEATMAP)
        val (topLeft, topRight, bottomRight) = corners()
        assertEquals(Color.RED to Color.GREEN, topLeft to bottomRight)
        assertNotEquals(Color.GREEN, topRight)
    }

    @Test
    fun `a bad photo says why, and the next one works`() {
        script()
        start()
        tap("None of these apply")
        pick(folder.newFile().apply { writeText("<html>") })
        assertShown("not a photo", "Nothing is ruled out")
        pick(halves)
        assertHidden("not a photo")
        tap("Check this photo")
        assertShown("ACNE")
    }

    @Test
    fun `the phone's test runs the packed vectors and times the model`() {
        assertArrayEquals(tfliteModel.readBytes(), app.assets.open("model.tflite").readBytes())
        val count = modelFolder.resolve("vectors").list()!!.count { it.endsWith(".png") }
        start()
        tap("Test this phone")
        tap("Run the test")
        assertShown("passed: $count of $count", "The network alone: median", "(n = 100)")
    }

    @Test
    fun `the phone's test says when it can't run`() {
        script()
        start()
        tap("Test this phone")
        tap("Run the test")
        assertShown("made for another model")
    }

    @Test
    fun `percentiles are by nearest rank`() = with(Timing(List(20) { 20.0 - it })) {
        assertEquals(10.0 to 19.0, median to p95)
    }
}
