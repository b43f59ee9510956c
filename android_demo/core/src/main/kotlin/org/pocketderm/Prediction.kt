package org.pocketderm

/** In the order of the graph's `verdict` output. */
enum class Verdict {
    /** Exactly one condition is plausible: [Prediction.label]. */
    MATCH,

    /** Several are plausible: [Prediction.candidates]. */
    UNCERTAIN,

    /** The photo is unlike anything that the model was trained on. Nothing is ruled out. */
    UNKNOWN,

    /** The photo can't be judged: [Prediction.problems] says why. Nothing is ruled out. */
    RETAKE;

    /** The name that Python, the test vectors and the advice file use. */
    val id: String = name.lowercase()
}

/** All but the last are in the order of the graph's `problems` output. */
enum class Problem {
    TOO_DARK,
    TOO_BRIGHT,
    BLURRED,
    TOO_SMALL;

    /** The name that Python, the test vectors and the advice file use. */
    val id: String = name.lowercase()
}

/** What the model makes of a photo. It is never a diagnosis. */
data class Prediction(
    val verdict: Verdict,
    /** Plausible conditions, likeliest first. Empty means that nothing is ruled out. */
    val candidates: List<String>,
    /** Every class, under every verdict. A teapot has a likeliest class too: don't show it. */
    val probabilities: Map<String, Float>,
    /** Higher is more unfamiliar. */
    val novelty: Float,
    val problems: List<Problem>,
    /** Rows of 0 to 1 over the whole upright photo: what speaks for the likeliest class. */
    val heatmap: List<List<Float>>
) {
    /** Set only on [Verdict.MATCH]. */
    val label: String? get() = candidates.firstOrNull().takeIf { verdict == Verdict.MATCH }
}
