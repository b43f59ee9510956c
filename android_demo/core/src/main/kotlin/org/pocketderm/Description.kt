package org.pocketderm

import org.json.JSONException
import org.json.JSONObject
import org.pocketderm.ModelException.Reason

/** What a model says about itself, from inside its file. docs/model-format.md defines each field. */
data class Description(
    val name: String,
    val modelId: String,
    val labels: List<String>,
    val displayNames: List<String>,
    /** Completes "This model expects …". */
    val expects: String,
    val inputSize: Int,
    val minSide: Int,
    val heatmapSize: Int,
    val retakeRate: Double,
    val knownPassRate: Double,
    val coverage: Double,
    val labelsWithoutGuarantee: List<String>,
    val network: String,
    val precision: String,
    val parameters: Long,
    val macs: Long,
    val credits: List<String>,
    val terms: String
) {
    /** What to call one of [labels] in front of a person. */
    fun displayName(label: String): String {
        require(label in labels) { "'$label' is not one of $labels" }
        return displayNames[labels.indexOf(label)]
    }
}

private const val FORMAT_VERSION = 1
private const val MAX_INPUT_SIZE = 1024

/** Refuses what a later release wrote: the meaning of its outputs may differ. */
internal fun checkFormatVersion(version: Int) {
    if (version < 1) throw damaged("its format version can't be read")
    if (version > FORMAT_VERSION) {
        throw ModelException(
            Reason.NEWER,
            "written in the newer format version $version, and this library reads up to " +
                "$FORMAT_VERSION: upgrade pocketderm"
        )
    }
}

/** Other keys are ignored, so that later releases can add some. */
internal fun parseDescription(line: String): Description {
    val description = try {
        JSONObject(line).toDescription()
    } catch (error: JSONException) {
        // org.json quotes its whole input after the position.
        val detail = error.message?.substringBefore(" of {")
        throw damaged("its description can't be read ($detail)", error)
    }
    return description.apply {
        if (labels.size < 2 || labels != labels.distinct() || labels.size != displayNames.size) {
            throw damaged("its description needs two or more distinct labels, each with a name")
        }
        if (heatmapSize !in 1..inputSize || inputSize > MAX_INPUT_SIZE) {
            throw damaged("its description gives an impossible input or heat map size")
        }
    }
}

private fun JSONObject.toDescription() = Description(
    name = field("name"),
    modelId = field("model_id"),
    labels = list("labels"),
    displayNames = list("display_names"),
    expects = field("expects"),
    inputSize = field("input_size"),
    minSide = field("min_side"),
    heatmapSize = field("heatmap_size"),
    retakeRate = number("retake_rate"),
    knownPassRate = number("known_pass_rate"),
    coverage = number("coverage"),
    labelsWithoutGuarantee = list("labels_without_guarantee"),
    network = field("network"),
    precision = field("precision"),
    parameters = field<Number>("parameters").toLong(),
    macs = field<Number>("macs").toLong(),
    credits = list("credits"),
    terms = field("terms")
)

internal fun damaged(detail: String, cause: Throwable? = null) =
    ModelException(Reason.DAMAGED, "damaged: $detail", cause)
