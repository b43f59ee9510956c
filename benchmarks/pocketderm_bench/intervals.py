"""95% intervals from a bootstrap over groups, for any number of statistics at once."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binomtest

RESAMPLES = 1000
FEW_GROUPS = 10
"""With fewer groups than this, a percentile interval is apt to be too narrow."""

_BLOCK = 2**20  # weights held at once, however many photos there are

Rows: TypeAlias = NDArray[np.intp]
"""Positions among the photos of an evaluation."""
Values: TypeAlias = NDArray[np.float64]
Weights: TypeAlias = NDArray[np.float64]
"""[photos, resamples]: how many times each photo is in each resample."""
Tree: TypeAlias = dict[str, Any]
"""Nested dictionaries, as in report.json."""


@dataclass(frozen=True)
class Figure:
    value: float
    low: float | None
    high: float | None
    """None where the photos can't bound it."""
    n: int
    """Photos."""
    groups: int
    """Independent groups; of a figure that compares or averages classes, in the thinnest one."""

    def __str__(self) -> str:
        return f"{self.number(self.value)} ({self.interval}), n = {self.n}"

    @property
    def interval(self) -> str:
        if self.low is None:
            return "no interval"
        high = "no limit" if self.high is None else self.number(self.high)
        return f"{self.number(self.low)} to {high}"

    def number(self, value: float) -> str:
        return f"{value:.{3 if abs(self.value) < 10 else 1}f}"


@dataclass(frozen=True)
class Statistic:
    compute: Callable[[Weights], Values]
    """One value a resample; NaN where it is undefined."""
    sides: Sequence[Rows]
    """The sets of photos that it rests on, such as AUROC's two classes."""
    proportion: bool = True
    """Whether it lies in 0…1, and reaches an end only when all its photos agree."""

    def __sub__(self, other: "Statistic") -> "Statistic":
        """The paired difference: both see the same resamples."""
        sides = [*self.sides, *other.sides]
        return Statistic(lambda w: self.compute(w) - other.compute(w), sides, proportion=False)


@dataclass(frozen=True)
class Bootstrap:
    """Whole groups are drawn with replacement, each stratum keeping its number of groups."""

    photos: Rows
    """A number for each row's photo, which pooled folds may repeat."""
    groups: Rows
    strata: Rows
    """A group that spans strata is drawn with the lowest."""

    @classmethod
    def of(
        cls, groups: Sequence[str], photos: Sequence[str] = (), strata: Sequence[str] = ()
    ) -> "Bootstrap":
        return cls(
            _numbered(photos or range(len(groups))),
            _numbered(groups),
            _numbered(strata or [""] * len(groups)),
        )

    def estimate(self, statistics: Tree) -> Tree:
        """The same tree, with a `Figure` for each `Statistic`, or None where it is undefined."""
        draws: dict[int, tuple[Statistic, list[Values]]] = {}
        map_leaves(lambda leaf: draws.setdefault(id(leaf), (leaf, [])), statistics)
        with np.errstate(divide="ignore", invalid="ignore"):
            for weights in self._weights():
                for statistic, found in draws.values():
                    if statistic.sides and all(map(len, statistic.sides)):
                        found.append(statistic.compute(weights))
        return map_leaves(lambda leaf: self._figure(*draws[id(leaf)]), statistics)

    def _weights(self) -> Iterator[Weights]:
        """The photos as they are, and then the resamples, a block at a time."""
        yield np.ones((len(self.groups), 1))
        stratum_of = np.full(self.groups.max() + 1, self.strata.max())
        np.minimum.at(stratum_of, self.groups, self.strata)
        strata = {k: np.flatnonzero(stratum_of == k) for k in np.unique(stratum_of)}
        # A generator each, so that adding a kind of unknown leaves the known photos' draws alone.
        generators = {k: np.random.default_rng(k) for k in strata}
        step = max(1, _BLOCK // len(self.groups))
        for start in range(0, RESAMPLES, step):
            counts = np.empty((len(stratum_of), min(step, RESAMPLES - start)))
            for k, members in strata.items():
                evenly = np.full(len(members), 1 / len(members))
                counts[members] = generators[k].multinomial(len(members), evenly, len(counts.T)).T
            yield counts[self.groups]

    def _figure(self, statistic: Statistic, found: list[Values]) -> Figure | None:
        if not found or not np.isfinite(value := found[0].item()):
            return None
        n = len(np.unique(self.photos[np.concatenate(statistic.sides)]))
        groups = min(len(np.unique(self.groups[side])) for side in statistic.sides)
        if statistic.proportion and min(value, 1 - value) < 1e-12:
            # All or none resamples to no width, so it gets Clopper and Pearson's exact interval.
            exact = binomtest(groups * round(value), groups).proportion_ci()
            return Figure(float(round(value)), float(exact.low), float(exact.high), n, groups)
        if groups < 2:
            return Figure(value, None, None, n, groups)
        low, high = np.nanquantile(np.concatenate(found[1:]), [0.025, 0.975], method="nearest")
        return Figure(value, float(low), float(high) if np.isfinite(high) else None, n, groups)


def map_leaves(change: Callable[..., Any], tree: Mapping[str, Any], *others: Tree) -> Tree:
    """Apply `change` to each leaf, with the like-named leaves of `others` where all have one."""
    return {
        key: map_leaves(change, branch, *(other[key] for other in others))
        if isinstance(branch, Mapping)
        else change(branch, *(other[key] for other in others))
        for key, branch in tree.items()
        if all(key in other for other in others)
    }


def _numbered(names: Sequence[object]) -> Rows:
    """Equal names get equal numbers, in order of first appearance."""
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names], np.intp)
