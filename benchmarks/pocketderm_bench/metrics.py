"""Metrics as functions of the photos' weights, so that one call gives many resamples.

Each takes `rows`, the photos that it is about, and arrays with one entry for each of those rows.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from pocketderm_bench.intervals import Rows, Statistic, Values, Weights

CALIBRATION_BINS = 15

Flags: TypeAlias = NDArray[np.bool_]
Scores: TypeAlias = NDArray[np.floating]


def mean(rows: Rows, values: NDArray[Any], *, proportion: bool = True) -> Statistic:
    """The mean of `values`: for flags, the share that is set."""

    def compute(weights: Weights) -> Values:
        mine = weights[rows]
        return np.asarray(values @ mine / mine.sum(0))

    return Statistic(compute, [rows], proportion)


def share(rows: Rows, hits: Flags, among: Flags) -> Statistic:
    return mean(rows[among], hits[among])


def average(statistics: Sequence[Statistic]) -> Statistic:
    """The unweighted mean, as over classes, of those that a resample defines."""
    present = [s for s in statistics if all(map(len, s.sides))]

    def compute(weights: Weights) -> Values:
        values = np.array([statistic.compute(weights) for statistic in present])
        return np.asarray(np.nansum(values, 0) / (~np.isnan(values)).sum(0))

    return Statistic(compute, [side for statistic in present for side in statistic.sides])


def f_score(rows: Rows, actual: Flags, predicted: Flags, beta: float = 1) -> Statistic:
    """(1 + β²) TP / (β² actual + predicted). β = 0 is precision: 0 if nothing is predicted."""

    def compute(weights: Weights) -> Values:
        hits, truly, said = (
            weights[rows[flags]].sum(0) for flags in (actual & predicted, actual, predicted)
        )
        score = (1 + beta**2) * hits / np.maximum(beta**2 * truly + said, 1e-12)
        return np.where(truly > 0, score, np.nan)

    return Statistic(compute, [rows[actual], rows])


def kappa(rows: Rows, truth: Rows, predicted: Rows) -> Statistic:
    """(accuracy − chance) / (1 − chance), with chance from the two margins. Cohen 1960."""
    classes = max(truth.max(initial=0), predicted.max(initial=0)) + 1
    actual, said = _tally(rows, truth, classes), _tally(rows, predicted, classes)
    accuracy = mean(rows, truth == predicted)

    def compute(weights: Weights) -> Values:
        margin = actual(weights)
        chance = (margin * said(weights)).sum(0) / margin.sum(0) ** 2
        return np.asarray((accuracy.compute(weights) - chance) / (1 - chance))

    return Statistic(compute, [rows], proportion=False)


def auroc(rows: Rows, positive: Flags, scores: Scores) -> Statistic:
    """The chance that a positive scores above a negative, a tie counting half."""
    ranked = _ranked(rows, positive, scores)

    def compute(weights: Weights) -> Values:
        positives, negatives = ranked(weights)
        wins = (negatives * (positives.cumsum(0) - positives / 2)).sum(0)
        return np.asarray(wins / (positives.sum(0) * negatives.sum(0)))

    return Statistic(compute, [rows[positive], rows[~positive]])


def fpr95(rows: Rows, positive: Flags, scores: Scores) -> Statistic:
    """The share of negatives at or above the highest threshold that 95% of positives reach."""
    ranked = _ranked(rows, positive, scores)

    def compute(weights: Weights) -> Values:
        positives, negatives = (counts.cumsum(0) for counts in ranked(weights))
        level = (100 * positives >= 95 * positives[-1]).argmax(0)
        passed = negatives[level, np.arange(len(level))]
        return np.where(positives[-1] > 0, passed / negatives[-1], np.nan)

    return Statistic(compute, [rows[positive], rows[~positive]])


def calibration_bins(confidence: Scores) -> Rows:
    """Bins of equal width, each closed above."""
    edges = np.linspace(0, 1, CALIBRATION_BINS + 1)[1:-1]
    return np.searchsorted(edges, confidence)


def calibration_error(rows: Rows, right: Flags, confidence: Scores) -> Statistic:
    """ECE: Σ over bins of the bin's share × |accuracy − mean confidence|. Guo et al. 2017."""
    gaps = _tally(rows, calibration_bins(confidence), CALIBRATION_BINS, right - confidence)
    return Statistic(lambda w: np.abs(gaps(w)).sum(0) / w[rows].sum(0), [rows], proportion=False)


def aurc(rows: Rows, right: Flags, confidence: Scores) -> Statistic:
    """The mean, over photos, of the error among those at least as confident.

    The area under the curve of risk against coverage; Geifman et al. 2019.
    """
    ranked = _ranked(rows, right, confidence)

    def compute(weights: Weights) -> Values:
        hits, misses = ranked(weights)
        photos = hits + misses
        risk = misses.cumsum(0) / np.maximum(photos.cumsum(0), 1)
        return np.asarray((photos * risk).sum(0) / photos.sum(0))

    return Statistic(compute, [rows])


def _ranked(
    rows: Rows, positive: Flags, scores: Scores
) -> Callable[[Weights], tuple[Values, Values]]:
    """The weight of positives, and of negatives, at each distinct score from the highest down."""

    levels, level_of = np.unique(-scores, return_inverse=True)
    positives, negatives = (
        _tally(rows[side], level_of[side], len(levels)) for side in (positive, ~positive)
    )
    return lambda weights: (positives(weights), negatives(weights))


def _tally(
    rows: Rows, bins: Rows, count: int, values: Scores | None = None
) -> Callable[[Weights], Values]:
    """The weighted sum of `values`, or of ones, in each bin: [count, resamples]."""
    width = rows.max(initial=0) + 1
    entries = np.ones(len(rows)) if values is None else values
    matrix = csr_array((entries, (bins, rows)), shape=(count, width))
    return lambda weights: matrix @ weights[:width]
