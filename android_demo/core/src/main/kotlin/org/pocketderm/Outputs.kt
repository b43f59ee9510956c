package org.pocketderm

private val GRAPH_PROBLEMS = Problem.entries - Problem.TOO_SMALL

/** Each of the graph's outputs, with its length. */
internal fun outputWidths(description: Description) = mapOf(
    "verdict" to Verdict.entries.size,
    "candidates" to description.labels.size,
    "probabilities" to description.labels.size,
    "novelty" to 1,
    "problems" to GRAPH_PROBLEMS.size,
    "heatmap" to description.heatmapSize * description.heatmapSize
)

/** Reads the graph's decision, and makes the two checks that it can't: size and finiteness. */
internal fun nameOutputs(
    outputs: Map<String, FloatArray>,
    description: Description,
    shortSide: Int
): Prediction {
    fun <T> List<T>.flaggedIn(output: String) =
        filterIndexed { index, _ -> outputs.getValue(output)[index] > 0.5f }

    var problems = GRAPH_PROBLEMS.flaggedIn("problems")
    if (shortSide < description.minSide) {
        // Enlarging a small photo blurs it, which is no fault of the focus.
        problems = problems - Problem.BLURRED + Problem.TOO_SMALL
    }
    val verdict = when {
        problems.isNotEmpty() -> Verdict.RETAKE
        outputs.values.any { output -> !output.all { it.isFinite() } } -> Verdict.UNKNOWN
        else -> Verdict.entries.flaggedIn("verdict").singleOrNull() ?: Verdict.UNKNOWN
    }
    val probabilities = description.labels.zip(outputs.getValue("probabilities").asList()).toMap()
    val candidates = when (verdict) {
        Verdict.MATCH, Verdict.UNCERTAIN -> description.labels.flaggedIn("candidates")
        Verdict.UNKNOWN, Verdict.RETAKE -> emptyList()
    }
    return Prediction(
        verdict = verdict,
        candidates = candidates.sortedByDescending(probabilities::getValue),
        probabilities = probabilities,
        novelty = outputs.getValue("novelty").single(),
        problems = problems,
        heatmap = outputs.getValue("heatmap").asList().chunked(description.heatmapSize)
    )
}
