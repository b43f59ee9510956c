"""Figures for corrupted photos: error, CE and mCE, and how often a match is wrong."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pocketderm import Verdict
from pocketderm_bench.corruptions import CORRUPTIONS, LIKE_AUGMENTATION, SEVERITIES
from pocketderm_bench.intervals import Rows, Statistic, Tree, Values, Weights
from pocketderm_bench.metrics import Flags, mean
from pocketderm_bench.outcomes import Corrupted, Outcomes


def corruption_error(rows: Rows, wrong: Flags, reference_wrong: Flags) -> Statistic:
    """100 × the mean over corruptions of Σₛ error / Σₛ the reference's error, s being severity.

    Hendrycks and Dietterich 2019. The flags are [rows, corruptions, severities]: one corruption
    gives its CE, and all give mCE. It is undefined if the reference makes no error on one.
    """
    mine, theirs = wrong.sum(2).T, reference_wrong.sum(2).T

    def compute(weights: Weights) -> Values:
        return np.asarray(100 * (mine @ weights[rows] / (theirs @ weights[rows])).mean(0))

    return Statistic(compute, [rows], proportion=False)


def corruption_statistics(outcomes: Outcomes, corrupted: Corrupted, among: Rows) -> Tree:
    """For the sampled photos that are in `among`. A photo's 75 pictures are resampled together."""
    kept = np.isin(corrupted.rows, among)
    rows, answers = corrupted.rows[kept], corrupted.answers[kept]
    truth = outcomes.truth(rows)
    flags = {"error": ~answers.right(truth), "confidently_wrong": answers.wrongly_matched(truth)}
    if corrupted.reference_answers:
        flags["reference_error"] = ~corrupted.reference_answers[kept].right(truth)
    verdicts = {verdict.value: answers.got(verdict) for verdict in Verdict}

    def shares(of: dict[str, Flags], part: Any = np.s_[:]) -> Tree:
        return {name: mean(rows, values[part].mean((1, 2))) for name, values in of.items()}

    def summary(part: Any) -> Tree:
        return shares(flags, part) | {"verdicts": shares(verdicts, part)}

    def against_reference(key: str, names: Sequence[str]) -> Tree:
        if "reference_error" not in flags:
            return {}
        chosen = np.isin(CORRUPTIONS, names)
        pair = (flags[name][:, chosen] for name in ("error", "reference_error"))
        return {key: corruption_error(rows, *pair)}

    unlike = [name for name in CORRUPTIONS if name not in LIKE_AUGMENTATION]
    clean = outcomes.answers[rows]
    return {
        **against_reference("mce", CORRUPTIONS),
        **against_reference("mce_without_noise_blur_jpeg", unlike),
        **summary(np.s_[:]),
        "clean": {
            "error": mean(rows, ~clean.right(truth)),
            "confidently_wrong": mean(rows, clean.wrongly_matched(truth)),
            "verdicts": {verdict.value: mean(rows, clean.got(verdict)) for verdict in Verdict},
        },
        "severities": {str(s): summary(np.s_[:, :, [k]]) for k, s in enumerate(SEVERITIES)},
        "types": {
            name: against_reference("ce", [name])
            | summary(np.s_[:, [c]])
            | {
                "severities": {
                    str(s): shares(flags, np.s_[:, c : c + 1, k : k + 1])
                    for k, s in enumerate(SEVERITIES)
                }
            }
            for c, name in enumerate(CORRUPTIONS)
        },
    }
