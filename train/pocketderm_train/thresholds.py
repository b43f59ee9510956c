"""Operating points from held-out scores, with finite-sample guarantees."""

import math

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]


def lower_bound(scores: Floats, groups: NDArray[np.str_], miss_rate: float) -> float | None:
    """A value that a new photo's score falls below at most `miss_rate` of the time.

    Split conformal (Vovk et al. 2005): the k-th smallest of n scores, k = ⌊(n + 1) α⌋. Photos of
    one group are not independent, so n counts groups, and the same share k / n of the photos is
    taken. None means too few groups for this rate.

    The bound sits halfway down to the next score, which only adds coverage, so that no held-out
    photo lies on it and engines that differ in the last digit agree.
    """
    n = len(set(groups))
    k = math.floor((n + 1) * miss_rate + 1e-9)
    if k < 1:
        return None
    bound = np.sort(scores)[k * len(scores) // n - 1]
    below = scores[scores < bound]
    return float((bound + below.max()) / 2 if len(below) else _just_below(bound))


def lower_bound_or_worst(scores: Floats, groups: NDArray[np.str_], miss_rate: float) -> float:
    """`lower_bound`, or with too few groups, a value that every held-out photo passes."""
    bound = lower_bound(scores, groups, miss_rate)
    return _just_below(scores.min()) if bound is None else bound


def class_thresholds(
    probabilities: Floats, truth: NDArray[np.integer], groups: NDArray[np.str_], coverage: float
) -> tuple[list[float], list[int]]:
    """The least probability at which each class is a candidate (Sadinle et al. 2019).

    Also gives the classes that had too few groups, and share a pooled threshold.
    """
    scores = probabilities[np.arange(len(truth)), truth]
    pooled = lower_bound_or_worst(scores, groups, 1 - coverage)
    own = [
        lower_bound(scores[truth == k], groups[truth == k], 1 - coverage)
        for k in range(probabilities.shape[1])
    ]
    thin = [k for k, bound in enumerate(own) if bound is None]
    return [pooled if bound is None else bound for bound in own], thin


def _just_below(score: float) -> float:
    return float(score - 0.01 * abs(score))
