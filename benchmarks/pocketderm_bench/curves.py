"""The numbers behind the plots, at a size that doesn't grow with the photos."""

import numpy as np
from sklearn.metrics import confusion_matrix, roc_curve

from pocketderm_bench.intervals import Tree
from pocketderm_bench.metrics import Flags, Scores, calibration_bins, share
from pocketderm_bench.outcomes import Outcomes

_POINTS = 200
_DENSITY_BINS = 40


def curves_of(outcomes: Outcomes) -> Tree:
    rows, novelty = outcomes.known, outcomes.answers.novelty
    kinds = {kind: members for kind, members in outcomes.unknown.items() if ":" not in kind}
    curves: Tree = {"novelty": _densities(novelty, outcomes)}
    if not len(rows):
        return curves
    answers, truth = outcomes.answers[rows], outcomes.truth(rows)
    right, positions = answers.right(truth), answers.positions(truth)
    classes = len(answers.labels)
    # The extra class takes the photos that got no probabilities.
    confusion = confusion_matrix(positions, answers.likeliest, labels=range(classes + 1))
    bins = calibration_bins(answers.confidence)
    reliability = {str(k): share(rows, right, bins == k) for k in np.unique(bins)}
    return curves | {
        "confusion": confusion[:classes, :classes].tolist(),
        "roc": {
            label: _roc(answers.probabilities[positions == k, k], others)
            for k, label in enumerate(answers.labels)
            if 0 < len(others := answers.probabilities[positions != k, k]) < len(rows)
        },
        "novelty_roc": {kind: _roc(novelty[m], novelty[rows]) for kind, m in kinds.items()},
        "reliability": [
            {"confidence": float(answers.confidence[bins == int(k)].mean()), "accuracy": figure}
            for k, figure in outcomes.bootstrap().estimate(reliability).items()
        ],
        "risk_coverage": {
            "confidence": _risk(right, answers.confidence),
            "novelty": _risk(right, -answers.novelty),
        },
    }


def _roc(positives: Scores, negatives: Scores) -> Tree:
    ranks = np.unique(np.concatenate([positives, negatives]), return_inverse=True)[1]  # no infinity
    false, true, _ = roc_curve(np.arange(len(ranks)) < len(positives), ranks)
    return _thinned(false_positive_rate=false, true_positive_rate=true)


def _risk(right: Flags, trust: Scores) -> Tree:
    """The error among the most trusted photos. Those that tie are let in together."""
    _, level, counts = np.unique(-trust, return_inverse=True, return_counts=True)
    answered = counts.cumsum()
    errors = np.bincount(level, ~right).cumsum()
    return _thinned(coverage=answered / len(right), risk=errors / answered)


def _densities(novelty: Scores, outcomes: Outcomes) -> Tree:
    """Each set's share of photos in each bin. The end bins take the rare extremes."""
    rows = outcomes.known
    truth = outcomes.truth(rows)
    subsets = {name: rows[np.isin(truth, labels)] for name, labels in outcomes.subsets.items()}
    finite = novelty[np.isfinite(novelty)]
    span = np.quantile(finite, [0.002, 0.99]) if len(finite) else np.zeros(2)
    edges = np.histogram_bin_edges(span, _DENSITY_BINS)

    def shares(sets: Tree) -> Tree:
        return {
            name: (np.histogram(novelty[m].clip(*span), edges)[0] / len(m)).round(5).tolist()
            for name, m in sets.items()
            if len(m)
        }

    return {
        "edges": edges.tolist(),
        "known": shares({"all": rows} | subsets),
        "unknown": shares(outcomes.unknown),
    }


def _thinned(**series: Scores) -> Tree:
    length = len(next(iter(series.values())))
    kept = np.linspace(0, length - 1, min(length, _POINTS)).round().astype(int)
    return {name: values[kept].round(5).tolist() for name, values in series.items()}
