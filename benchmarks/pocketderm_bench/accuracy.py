"""How good a model's answers are, with 95% intervals from a bootstrap over groups."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score

from pocketderm import Model, Result, Verdict
from pocketderm_train.dataset import Dataset, Sample

_RESAMPLES = 1000

Weights = NDArray[np.floating]
"""How many times each photo is in a resample."""


@dataclass(frozen=True)
class Figure:
    value: float
    low: float
    high: float
    n: int
    """Photos."""

    def __str__(self) -> str:
        return f"{self.value:.3f} ({self.low:.3f} to {self.high:.3f}), n = {self.n}"


Figures = dict[str, Figure]


def known_figures(samples: Sequence[Sample], results: Sequence[Result]) -> Figures:
    """Figures for photos of the conditions that the model was taught."""
    truth = np.array([sample.label for sample in samples])
    groups = np.array([sample.group or sample.image for sample in samples])
    verdicts = np.array([result.verdict for result in results])
    right = truth == [max(r.probabilities, key=r.probabilities.__getitem__) for r in results]
    covered = np.array([s.label in r.candidates for s, r in zip(samples, results, strict=True)])
    judged = np.isin(verdicts, [Verdict.MATCH, Verdict.UNCERTAIN])
    everyone = np.ones(len(samples), bool)
    classes = {label: truth == label for label in np.unique(truth).tolist()}

    def balanced_accuracy(weights: Weights) -> float:
        present = [members for members in classes.values() if weights[members].any()]
        return float(np.mean([np.average(right[m], weights=weights[m]) for m in present]))

    shares = {
        "accuracy": (right, everyone),
        **{f"verdict {verdict}": (verdicts == verdict, everyone) for verdict in Verdict},
        "matches that are right": (covered, verdicts == Verdict.MATCH),
        "true label among candidates, judged photos": (covered, judged),
        "true label among candidates, all photos": (covered, everyone),
        **{f"{label} among candidates, its photos": (covered, m) for label, m in classes.items()},
        **{f"recall, {label}": (right, members) for label, members in classes.items()},
    }
    return {"balanced accuracy": bootstrap(balanced_accuracy, groups)} | {
        name: share(hits[among], groups[among])
        for name, (hits, among) in shares.items()
        if among.any()
    }


def unfamiliar_figures(
    results: Sequence[Result],
    groups: Sequence[str],
    known: Sequence[Result],
    known_groups: Sequence[str],
) -> Figures:
    """Figures for photos that the model should reject. They are AUROC's positive class."""
    verdicts = np.array([result.verdict for result in results])
    figures = {f"verdict {v}": share(verdicts == v, np.array(groups)) for v in Verdict}
    if known:
        novelty = [result.novelty for result in (*results, *known)]
        positive = np.arange(len(novelty)) < len(results)

        def auroc(weights: Weights) -> float:
            if not (weights[positive].any() and weights[~positive].any()):
                return np.nan
            return float(roc_auc_score(positive, novelty, sample_weight=weights))

        figures["novelty AUROC against test"] = bootstrap(auroc, np.array([*groups, *known_groups]))
    return figures


def share(hits: NDArray[np.bool_], groups: NDArray[np.str_]) -> Figure:
    """The share of hits. All or none would resample to no width, so those get an exact interval."""
    if hits.all() or not hits.any():
        count = len(set(groups))
        interval = binomtest(count * int(hits[0]), count).proportion_ci()
        return Figure(float(hits[0]), float(interval.low), float(interval.high), len(hits))
    return bootstrap(lambda weights: float(np.average(hits, weights=weights)), groups)


def bootstrap(statistic: Callable[[Weights], float], groups: NDArray[np.str_]) -> Figure:
    """Percentile interval of a statistic, resampling whole groups."""
    names, member_of = np.unique(groups, return_inverse=True)
    rng = np.random.default_rng(0)
    evenly = np.full(len(names), 1 / len(names))
    draws = [
        statistic(rng.multinomial(len(names), evenly)[member_of] * 1.0) for _ in range(_RESAMPLES)
    ]
    low, high = np.nanpercentile(draws, [2.5, 97.5])
    return Figure(statistic(np.ones(len(groups))), float(low), float(high), len(groups))


def measure_accuracy(
    model: Model, dataset: Dataset, objects: Sequence[Path] = ()
) -> dict[str, Figures]:
    """Figures for the `val`, `test` and `unknown` splits, and for photos that are not of skin."""
    samples = {split: dataset.split(split) for split in ("val", "test", "unknown")}
    results = {k: [model.predict(path) for path in dataset.paths(v)] for k, v in samples.items()}
    groups = {k: [sample.group or sample.image for sample in v] for k, v in samples.items()}
    results["objects"] = [model.predict(path) for path in objects]
    groups["objects"] = [str(path) for path in objects]
    return {
        name: known_figures(samples[name], found)
        if name in ("val", "test")
        else unfamiliar_figures(found, groups[name], results["test"], groups["test"])
        for name, found in results.items()
        if found
    }


def to_json(report: dict[str, Figures]) -> dict[str, Any]:
    return {part: {k: asdict(v) for k, v in figures.items()} for part, figures in report.items()}
