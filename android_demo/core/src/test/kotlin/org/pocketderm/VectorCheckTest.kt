package org.pocketderm

import java.io.FileNotFoundException
import org.json.JSONArray
import org.json.JSONObject
import org.junit.Assert.assertEquals
import org.junit.Test
import org.pocketderm.ModelException.Reason
import org.pocketderm.testing.ScriptedEngine
import org.pocketderm.testing.assertRefused
import org.pocketderm.testing.sealedFile

private const val INDEX = """{
  "pocketderm_format": 1, "model_id": "0123",
  "tolerances": {"probabilities": 0.001, "novelty": 0.001, "heatmap": 0.01},
  "vectors": [{
    "picture": "a.png", "verdict": "match", "label": "ant", "candidates": ["ant"], "problems": [],
    "probabilities": {"ant": 0.3, "bee": 0.2, "cat": 0.5}, "novelty": 2.0015,
    "heatmap": [0, 0.995, 0, 0]
  }]
}"""

/** That the checker can fail. The library's tests run it on the real vectors. */
class VectorCheckTest {
    private fun faults(index: String, vararg outputs: Pair<String, FloatArray>): List<String> {
        val classifier = Classifier.start(sealedFile(), ScriptedEngine(*outputs))
        val checks = verifyVectors(classifier.description, { index.toByteArray() }) {
            classifier.judge(Photo(ByteArray(8 * 8 * 3), 8, 8))
        }
        return checks.single().faults.map { it.substringBefore(" is ") }
    }

    @Test
    fun `each field is held to its tolerance`() {
        assertEquals(emptyList<String>(), faults(INDEX))
        val changes = mapOf(
            "verdict" to ("\"match\"" to "\"uncertain\""),
            "label" to ("\"label\": \"ant\"" to "\"label\": null"),
            "candidates" to ("[\"ant\"]" to "[\"ant\", \"bee\"]"),
            "problems" to ("[]" to "[\"blurred\"]"),
            "probabilities" to ("0.2," to "0.202,"),
            "novelty" to ("2.0015" to "2.0025"),
            "heatmap" to ("0.995" to "0.98")
        )
        for ((field, change) in changes) {
            assertEquals(listOf(field), faults(INDEX.replace(change.first, change.second)))
        }
    }

    @Test
    fun `NaN is within no tolerance`() {
        val faults = faults(INDEX, "heatmap" to floatArrayOf(0f, 1f, Float.NaN, 0f))
        assertEquals("heatmap", faults.last())
    }

    @Test
    fun `vectors that can't be used are refused`() {
        assertRefused(Reason.FOREIGN, "another model") { faults(INDEX.replace("0123", "4567")) }
        assertRefused(Reason.NEWER, "upgrade") { faults(INDEX.replace("t\": 1", "t\": 2")) }
        assertRefused(Reason.DAMAGED, "heatmap") { faults(INDEX.replace("0.995, ", "")) }
        assertRefused(Reason.DAMAGED, "none") {
            faults(JSONObject(INDEX).put("vectors", JSONArray()).toString())
        }
        assertRefused(Reason.UNREADABLE, "no test vectors") {
            val description = readDescription(sealedFile())
            verifyVectors(description, { throw FileNotFoundException(it) }) { error("unreachable") }
        }
        val line = JSONObject(INDEX).toString()
        for (length in line.indices) {
            assertRefused(Reason.DAMAGED, "test vectors") { faults(line.take(length)) }
        }
    }
}
