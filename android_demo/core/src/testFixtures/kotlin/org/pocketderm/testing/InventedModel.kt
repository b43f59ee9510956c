package org.pocketderm.testing

import java.security.MessageDigest
import org.json.JSONArray
import org.json.JSONObject
import org.pocketderm.Engine

/** A description of a model that doesn't exist, for tests that choose its answers. */
fun inventedDescription(labels: List<String> = listOf("ant", "bee", "cat")) = JSONObject(
    mapOf(
        "name" to "invented",
        "model_id" to "0123",
        "labels" to labels,
        "display_names" to labels.map { it.uppercase() },
        "expects" to "a photo of an animal",
        "input_size" to 8,
        "min_side" to 4,
        "heatmap_size" to 2,
        "retake_rate" to 0.02,
        "known_pass_rate" to 0.95,
        "coverage" to 1,
        "labels_without_guarantee" to listOf<String>(),
        "network" to "none",
        "precision" to "float32",
        "parameters" to 5,
        "macs" to 5_000_000_000,
        "credits" to listOf("nobody"),
        "terms" to "For tests."
    ).mapValues { (_, value) -> if (value is List<*>) JSONArray(value) else value }
)

/** A file with no graph, sealed as docs/model-format.md says. */
fun sealedFile(description: JSONObject = inventedDescription(), version: Int = 1): ByteArray {
    fun file(size: Int, digest: String) = (
        """before{"pocketderm_format":$version,"file_size":"${"$size".padStart(12, '0')}",""" +
            """"sha256":"$digest",${description.toString().drop(1)}""" + "\nafter"
        ).toByteArray()

    val blank = "0".repeat(64)
    val size = file(0, blank).size
    return file(size, MessageDigest.getInstance("SHA-256").digest(file(size, blank)).toHexString())
}

/** Gives chosen outputs for an invented model of three labels: by default, a match of the first. */
class ScriptedEngine(vararg changes: Pair<String, FloatArray>) :
    Engine,
    Engine.Factory {
    private val outputs = mapOf(
        "verdict" to floatArrayOf(1f, 0f, 0f, 0f),
        "candidates" to floatArrayOf(1f, 0f, 0f),
        "probabilities" to floatArrayOf(0.3f, 0.2f, 0.5f),
        "novelty" to floatArrayOf(2f),
        "problems" to floatArrayOf(0f, 0f, 0f),
        "heatmap" to floatArrayOf(0f, 1f, 0f, 0f),
        *changes
    )
    var closings = 0
        private set

    override fun start(model: ByteArray, threads: Int) = this

    override fun run(pixels: ByteArray) = outputs

    override fun close() {
        closings++
    }
}
