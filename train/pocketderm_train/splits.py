"""Seeded, stratified splits that keep each group, and each copy of a picture, on one side."""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from pocketderm_train.dataset import KNOWN_SPLITS, Sample
from pocketderm_train.errors import DataError

VAL_SHARE = 0.2
TEST_SHARE = 0.15

# A class needs nine calibration groups for a guarantee of its own, and the photo and novelty
# checks may take a few. So a thin class gives up to 40% of its groups to reach twelve.
_WANTED_VAL_GROUPS = 12
_MAX_VAL_SHARE = 0.4


def assign_splits(samples: Sequence[Sample], digests: Sequence[str], seed: int) -> list[Sample]:
    """Give every sample a group and a split. Splits that the data gives are kept.

    `digests` identify the pictures. Data that gives no `val` has one taken from its `train`.
    """
    samples = _with_groups(samples, digests)
    given = {sample.split for sample in samples}
    if "" in given and given.intersection(KNOWN_SPLITS):
        image = next(sample.image for sample in samples if not sample.split)
        raise DataError(f"{image} has no split while others have one: fill in all, or none")
    _refuse_leaks(samples)
    if "val" not in given:
        free = [sample for sample in samples if sample.split in ("", "train")]
        drawn = _draw(free, TEST_SHARE if "" in given else 0, np.random.default_rng(seed))
        samples = [dataclasses.replace(s, split=drawn.get(s.group, s.split)) for s in samples]
    _refuse_missing_classes(samples)
    return samples


def _with_groups(samples: Sequence[Sample], digests: Sequence[str]) -> list[Sample]:
    """A photo with no group is its own. Groups that share a picture become one."""
    names = [sample.group or sample.image for sample in samples]
    groups = DisjointSet(names)
    first: dict[str, str] = {}
    for name, digest in zip(names, digests, strict=True):
        groups.merge(first.setdefault(digest, name), name)
    return [dataclasses.replace(s, group=groups[n]) for s, n in zip(samples, names, strict=True)]


def _refuse_leaks(samples: Sequence[Sample]) -> None:
    first: dict[str, Sample] = {}
    for sample in samples:
        other = first.setdefault(sample.group, sample)
        if sample.split != other.split:
            raise DataError(
                f"{other.image} ({other.split}) and {sample.image} ({sample.split}) share a group "
                "or a picture, which would flatter the results: put them in one split"
            )


def _draw(samples: Sequence[Sample], test_share: float, rng: np.random.Generator) -> dict[str, str]:
    """A split for each group. A group with several labels counts towards its rarest."""
    counts = Counter(sample.label for sample in samples)
    rarest = {s.group: s.label for s in sorted(samples, key=lambda s: (-counts[s.label], s.label))}
    strata = defaultdict(list)
    for group in sorted(rarest):
        strata[rarest[group]].append(group)
    splits: dict[str, str] = {}
    for _, groups in sorted(strata.items()):
        n = len(groups)
        val = max(round(VAL_SHARE * n), min(_WANTED_VAL_GROUPS, round(_MAX_VAL_SHARE * n)))
        test = round(test_share * n)
        names = ["val"] * val + ["test"] * test + ["train"] * (n - val - test)
        splits.update(zip(groups, rng.permutation(names).tolist(), strict=True))
    return splits


def _refuse_missing_classes(samples: Sequence[Sample]) -> None:
    labels = {sample.label for sample in samples if sample.split in KNOWN_SPLITS}
    if len(labels) < 2:
        raise DataError(f"training needs two classes or more, and found {sorted(labels)}")
    for split in ("train", "val"):
        if missing := labels - {sample.label for sample in samples if sample.split == split}:
            raise DataError(
                f"no {split} photo for {', '.join(sorted(missing))}: each class needs photos of "
                "two groups at the least, one to train on and one to calibrate"
            )
