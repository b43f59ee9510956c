package org.pocketderm

import java.io.IOException
import kotlin.math.abs
import kotlin.math.max
import org.json.JSONException
import org.json.JSONObject
import org.pocketderm.ModelException.Reason

/** How a model did on one test vector. */
data class VectorCheck(val picture: String, val faults: List<String>) {
    val passed: Boolean get() = faults.isEmpty()
}

/**
 * Runs the test vectors that `export` wrote beside a model, each from its file to its result.
 *
 * [read] gives the bytes of a file in the `vectors` folder.
 */
@Throws(ModelException::class)
fun verifyVectors(
    description: Description,
    read: (name: String) -> ByteArray,
    predict: (picture: ByteArray) -> Prediction
): List<VectorCheck> = try {
    val index = JSONObject(read("vectors.json").decodeToString())
    checkFormatVersion(index.field("pocketderm_format"))
    if (index.field<String>("model_id") != description.modelId) {
        throw ModelException(Reason.FOREIGN, "the test vectors were made for another model")
    }
    val vectors = index.list<JSONObject>("vectors")
    if (vectors.isEmpty()) throw JSONException("there are none")
    vectors.map { vector ->
        val picture = vector.field<String>("picture").substringAfterLast('/')
        VectorCheck(picture, faults(predict(read(picture)), vector, index.field("tolerances")))
    }
} catch (error: IOException) {
    val message = "no test vectors (${error.message}): `export` writes them beside a model"
    throw ModelException(Reason.UNREADABLE, message, error)
} catch (error: JSONException) {
    throw damagedVectors(error)
} catch (error: PhotoException) {
    throw damagedVectors(error)
}

private fun damagedVectors(error: Exception) =
    damaged("the test vectors can't be read (${error.message?.substringBefore(" of {")})", error)

private fun faults(got: Prediction, vector: JSONObject, tolerances: JSONObject) = buildList {
    fun exact(name: String, value: Any?, expected: Any?) {
        if (value != expected) add("$name is $value, not $expected")
    }

    fun near(name: String, differences: List<Double>) {
        val gap = differences.maxOf(::abs)
        val limit = tolerances.number(name)
        if (gap.isNaN() || gap > limit) add("$name is off by ${gap.toFloat()}, over $limit")
    }

    exact("verdict", got.verdict.id, vector.field<String>("verdict"))
    exact("label", got.label, vector.opt("label") as? String)
    exact("candidates", got.candidates, vector.list<String>("candidates"))
    exact("problems", got.problems.map(Problem::id), vector.list<String>("problems"))

    val probabilities = vector.field<JSONObject>("probabilities")
    near("probabilities", got.probabilities.map { (label, p) -> p - probabilities.number(label) })
    val novelty = vector.number("novelty")
    near("novelty", listOf((got.novelty - novelty) / max(1.0, abs(novelty))))
    val cells = got.heatmap.flatten()
    val heatmap = vector.list<Number>("heatmap")
    if (heatmap.size != cells.size) throw JSONException("no valid 'heatmap'")
    near("heatmap", cells.zip(heatmap) { cell, expected -> cell - expected.toDouble() })
}
