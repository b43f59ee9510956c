"""Deciding which photos may be used, and in which split, so that no figure flatters."""

import dataclasses
import math
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from pocketderm_train.copies import find_copies
from pocketderm_train.dataset import Dataset, Layout, read_dataset
from pocketderm_train.errors import DataError
from pocketderm_train.findings import Audit
from pocketderm_train.pixel_cache import Survey, survey_photos
from pocketderm_train.samples import KNOWN_SPLITS, LeftOut, Reason, Sample
from pocketderm_train.shortcuts import find_shortcuts
from pocketderm_train.splits import assign_splits, with_groups

_MAX_NAMED = 10


def audit(
    data: str | os.PathLike[str] | Dataset,
    layout: Layout | None = None,
    *,
    seed: int = 0,
    side: int = 160,
    coverage: float = 0.9,
) -> Audit:
    """Read every photo, and find what `train` would. Nothing is written.

    `seed`, `side` and `coverage` are a recipe's seed, input size and coverage.
    """
    dataset = data if isinstance(data, Dataset) else read_dataset(data, layout)
    paths = list(dict.fromkeys(dataset.paths(dataset.samples)))
    return examine(dataset, survey_photos(paths, side), seed, coverage)


def examine(
    dataset: Dataset, survey: Survey, seed: int, coverage: float, outliers: Sequence[Path] = ()
) -> Audit:
    """Audit photos that have been read. Outliers that are left out are named by their paths."""
    readable = [s for s in dataset.samples if dataset.root / s.image in survey.entries]
    if not readable:
        raise DataError(f"no photo can be read; the first: {next(iter(survey.errors.values()))}")
    names = {path: str(path) for path in outliers}
    names |= {dataset.root / sample.image: sample.image for sample in dataset.samples}
    unreadable = [
        LeftOut(names[path], Reason.UNREADABLE, error.removeprefix(f"{path}: "))
        for path, error in survey.errors.items()
    ]
    copies, false_outliers = _copies(readable, dataset.root, outliers, survey)
    agreed, conflicts = _without_conflicts(with_groups(readable, copies), copies)
    placed, leaks = assign_splits(agreed, seed)
    samples, repeats = _without_repeats(placed)

    known = [sample for sample in samples if sample.split in KNOWN_SPLITS]
    val_groups = Counter(
        label for label, _ in {(s.label, s.group) for s in known if s.split == "val"}
    )
    needed = math.ceil(1 / (1 - coverage) - 1 - 1e-9)  # as `thresholds.lower_bound` counts
    labels = sorted({sample.label for sample in known})
    files = [tuple(dict.fromkeys(readable[index].image for index in same)) for same in copies]
    leaks = _naming_originals(leaks, files, samples)
    sizes = [survey.entries[path].size for path in dataset.paths(known)]
    left_out = (*unreadable, *conflicts, *leaks, *false_outliers, *repeats, *dataset.left_out)
    notes = tuple(dict.fromkeys([*dataset.notes, *_group_notes(readable)]))
    return Audit(
        dataset=dataclasses.replace(dataset, samples=tuple(samples), notes=notes),
        read=len({sample.image for sample in readable}),
        left_out=left_out,
        duplicates=tuple(same for same in files if len(same) > 1),
        thin_classes={label: val_groups[label] for label in labels if val_groups[label] < needed},
        val_groups_needed=needed,
        shortcuts=tuple(find_shortcuts(known, sizes)),
        notes=notes + tuple(_lost_classes(dataset.samples, samples)),
        obstacles=tuple(_obstacles(known)),
    )


def _copies(
    samples: Sequence[Sample], root: Path, outliers: Sequence[Path], survey: Survey
) -> tuple[list[list[int]], list[LeftOut]]:
    """The samples that show one picture, and the outliers that show a sample's."""
    paths = [root / sample.image for sample in samples]
    paths += [path for path in outliers if path in survey.entries]
    entries = [survey.entries[path] for path in paths]
    copies, false_outliers = [], []
    for same in find_copies([e.thumbnails for e in entries], [e.digest for e in entries]):
        if inside := [index for index in same if index < len(samples)]:
            copies.append(inside)
            detail = f"an outlier, but the same picture as {samples[inside[0]].image}"
            false_outliers += [
                LeftOut(str(paths[index]), Reason.LEAK, detail) for index in same[len(inside) :]
            ]
    return copies, false_outliers


def _without_conflicts(
    samples: Sequence[Sample], copies: Sequence[Sequence[int]]
) -> tuple[list[Sample], list[LeftOut]]:
    """One patient may have several labels. One picture may not."""
    conflicts = {}
    for same in copies:
        by_label = {samples[index].label: samples[index] for index in same}
        for index in same if len(by_label) > 1 else ():
            sample = samples[index]
            other = next(other for label, other in by_label.items() if label != sample.label)
            detail = f"{sample.label} here, but the same picture is {other.label} as {other.image}"
            conflicts[index] = LeftOut(sample.image, Reason.CONFLICT, detail)
    return [s for index, s in enumerate(samples) if index not in conflicts], [*conflicts.values()]


def _naming_originals(
    leaks: Sequence[LeftOut], copies: Sequence[Sequence[str]], kept: Sequence[Sample]
) -> list[LeftOut]:
    """Where a leak is of the very picture, and not only of its group, say whose copy it is."""
    splits = {sample.image: sample.split for sample in kept}
    details: dict[str, str] = {}
    for same in copies:
        if original := next((image for image in same if image in splits), None):
            details |= dict.fromkeys(same, f"the same picture as {original} in {splits[original]}")
    return [dataclasses.replace(p, detail=details.get(p.image, p.detail)) for p in leaks]


def _without_repeats(samples: Sequence[Sample]) -> tuple[list[Sample], list[LeftOut]]:
    first: dict[str, Sample] = {}
    repeats = [
        LeftOut(sample.image, Reason.REPEATED, "the file is used once")
        for sample in samples
        if first.setdefault(sample.image, sample) is not sample
    ]
    return list(first.values()), repeats


def _group_notes(samples: Sequence[Sample]) -> Iterator[str]:
    loose = sum(not sample.group for sample in samples)
    if loose == len(samples):
        yield "There is no group column, so patients may span splits, which flatters every figure."
    elif loose:
        yield f"{loose:,} of {len(samples):,} photos have no group, so patients may span splits."


def _lost_classes(given: Sequence[Sample], kept: Sequence[Sample]) -> Iterator[str]:
    if lost := {sample.label for sample in given} - {sample.label for sample in kept}:
        yield f"No photo is left of {_some(lost)}."


def _obstacles(known: Sequence[Sample]) -> Iterator[str]:
    labels = {sample.label for sample in known}
    if len(labels) < 2:
        yield f"training needs two classes or more, and found {sorted(labels)}"
    for split in ("train", "val"):
        if missing := labels - {sample.label for sample in known if sample.split == split}:
            yield (
                f"no {split} photo for {_some(missing)}: a class needs two groups at the least, to "
                "train on and to calibrate; add photos, or fold or ignore it with --label-map"
            )


def _some(labels: set[str]) -> str:
    more = len(labels) - _MAX_NAMED
    return ", ".join(sorted(labels)[:_MAX_NAMED]) + (f" and {more} more" if more > 0 else "")
