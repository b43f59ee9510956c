"""Seeded, stratified splits that keep each group, and each copy of a picture, on one side."""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from pocketderm_train.dataset import Dataset
from pocketderm_train.errors import DataError
from pocketderm_train.samples import KNOWN_SPLITS, LeftOut, Reason, Sample

VAL_SHARE = 0.2
TEST_SHARE = 0.15

# A class needs nine calibration groups for a guarantee of its own, and the photo and novelty
# checks may take a few. So a thin class gives up to 40% of its groups to reach twelve.
_WANTED_VAL_GROUPS = 12
_MAX_VAL_SHARE = 0.4

# `test` and `unknown` both only report, so one patient may be in both.
_DISTANCE_FROM_TRAINING = {"train": 0, "val": 1, "test": 2, "unknown": 2}


def with_groups(samples: Sequence[Sample], copies: Iterable[Sequence[int]] = ()) -> list[Sample]:
    """A photo with no group is its own. Groups that share a picture become one."""
    names = [sample.group or sample.image for sample in samples]
    groups = DisjointSet(names)
    for indices in copies:
        for index in indices:
            groups.merge(names[indices[0]], names[index])
    first: dict[str, str] = {}
    for name in sorted(set(names)):
        first.setdefault(groups[name], name)
    return [
        dataclasses.replace(sample, group=first[groups[name]])
        for sample, name in zip(samples, names, strict=True)
    ]


def assign_splits(samples: Sequence[Sample], seed: int) -> tuple[list[Sample], list[LeftOut]]:
    """Give grouped samples their splits. Also gives the held-out photos that would leak.

    Splits that the data gives are kept, but a class with no `val` has one taken from its `train`.
    """
    rng = np.random.default_rng(seed)
    if free := [sample for sample in samples if not sample.split]:
        if any(sample.split in KNOWN_SPLITS for sample in samples):
            raise DataError(
                f"{free[0].image} has no split while others have one: fill in all, or none"
            )
        drawn = _draw(free, {sample.label for sample in free}, TEST_SHARE, rng)
        samples = [dataclasses.replace(s, split=s.split or drawn[s.group]) for s in samples]
    kept, leaks = _without_leaks(samples)
    return _with_val(kept, rng), leaks


def folds(dataset: Dataset, k: int, seed: int) -> list[Dataset]:
    """`k` splittings of the known photos, in which each group is `test` exactly once.

    Give it `Photos.dataset`, whose groups hold each picture's copies. An `unknown` photo is in
    every fold, but for those that train or calibrate on its group.
    """
    samples = with_groups(dataset.samples)
    strata = _strata([sample for sample in samples if sample.split != "unknown"])
    if k < 2:
        raise DataError(f"cross-validation needs two folds or more, not {k}")
    if thin := [label for label, groups in strata.items() if len(groups) < max(k, 3 + (k == 2))]:
        raise DataError(
            f"too few groups for {k} folds in {', '.join(thin)}: each class needs one in every "
            "fold, and two outside it"
        )
    rng = np.random.default_rng(seed)
    fold_of: dict[str, int] = {}
    sizes, totals = Counter(sample.group for sample in samples), [0] * k
    for groups in strata.values():
        counts = Counter(fold_of[group] for group in groups if group in fold_of)
        for group in _shuffled(groups, fold_of, rng):
            fold_of[group] = fold = min(range(k), key=lambda n: (counts[n], totals[n]))
            counts[fold] += 1
            totals[fold] += sizes[group]

    def splitting(fold: int) -> Dataset:
        placed = [
            s
            if s.split == "unknown"
            else dataclasses.replace(s, split="test" if fold_of[s.group] == fold else "train")
            for s in samples
        ]
        kept, _ = assign_splits(placed, seed + fold)
        return dataclasses.replace(dataset, samples=tuple(kept))

    return [splitting(fold) for fold in range(k)]


def _without_leaks(samples: Sequence[Sample]) -> tuple[list[Sample], list[LeftOut]]:
    """A group that spans splits keeps only its photos in the one nearest to training."""
    nearest: dict[str, Sample] = {}
    for sample in sorted(samples, key=lambda s: _DISTANCE_FROM_TRAINING[s.split]):
        nearest.setdefault(sample.group, sample)
    kept, leaks = [], []
    for sample in samples:
        other = nearest[sample.group]
        if _DISTANCE_FROM_TRAINING[sample.split] == _DISTANCE_FROM_TRAINING[other.split]:
            kept.append(sample)
        else:
            detail = f"in {sample.split}, but its group is also in {other.split}, as {other.image}"
            leaks.append(LeftOut(sample.image, Reason.LEAK, detail))
    return kept, leaks


def _with_val(samples: Sequence[Sample], rng: np.random.Generator) -> list[Sample]:
    train = [sample for sample in samples if sample.split == "train"]
    lacking = {s.label for s in train} - {s.label for s in samples if s.split == "val"}
    drawn = _draw(train, lacking, 0, rng)
    return [dataclasses.replace(s, split=drawn.get(s.group, s.split)) for s in samples]


def _draw(
    samples: Sequence[Sample], labels: Container[str], test_share: float, rng: np.random.Generator
) -> dict[str, str]:
    """A split for each group that has one of `labels`.

    A group may have several labels. So the rarest label is dealt first, and each later one makes
    up its shares from the groups that are left (after Sechidis et al. 2011).
    """
    splits: dict[str, str] = {}
    for label, groups in _strata(samples).items():
        if label not in labels:
            if len(groups) == 1:  # the label's last one in `train`
                splits[groups[0]] = "train"
            continue
        n = len(groups)
        val = max(round(VAL_SHARE * n), min(_WANTED_VAL_GROUPS, round(_MAX_VAL_SHARE * n)))
        test = round(test_share * n)
        wanted = {"train": n - val - test, "val": val, "test": test}
        counts = Counter(splits[group] for group in groups if group in splits)
        for group in _shuffled(groups, splits, rng):
            splits[group] = min(wanted, key=lambda s: counts[s] / wanted[s] if wanted[s] else n)
            counts[splits[group]] += 1
    return splits


def _strata(samples: Sequence[Sample]) -> dict[str, list[str]]:
    """Each label's groups, from the rarest label to the commonest."""
    groups = defaultdict(set)
    for sample in samples:
        groups[sample.label].add(sample.group)
    rarest_first = sorted(groups, key=lambda label: (len(groups[label]), label))
    return {label: sorted(groups[label]) for label in rarest_first}


def _shuffled(groups: Sequence[str], done: Container[str], rng: np.random.Generator) -> list[str]:
    return [groups[n] for n in rng.permutation(len(groups)) if groups[n] not in done]
