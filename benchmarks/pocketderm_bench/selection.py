"""Which photos a report is about: never those that the model is known to have learned from."""

import dataclasses
import hashlib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, TypeAlias

from pocketderm.folders import find_photos
from pocketderm_train.audit import audit
from pocketderm_train.dataset import KNOWN_SPLITS, Dataset, Sample
from pocketderm_train.errors import DataError
from pocketderm_train.samples import Reason, name_key

Split: TypeAlias = Literal["test", "val", "all"]

KNOWN = ""
CONDITIONS = "conditions"
"""The kind of unknown that the data itself holds."""

_LEARNED = {"val": 1, "train": 2}  # by how much a model learns from the split


@dataclass(frozen=True)
class Selection:
    dataset: Dataset
    kinds: tuple[str, ...]
    """For each photo: `KNOWN`, `CONDITIONS`, or the name of another kind of unknown."""
    notes: tuple[str, ...]


def select(
    data: Dataset,
    labels: Sequence[str],
    split: Split,
    record: Dataset | None,
    unknown: Mapping[str, Path],
) -> Selection:
    """`record` is the data as the model's run split it, where there is a run."""
    if split not in ("test", "val", "all"):
        raise DataError(f"the split to report on is test, val or all, not {split!r}")
    recorded, new, notes = _as_recorded(data, labels, record)
    new, more_notes = _as_given(data, new, split)
    notes += [*more_notes, *data.notes]
    for reason, count in Counter(photo.reason for photo in data.left_out).items():
        notes.append(f"Photos that are not used ({reason}): {count}.")
    spelling = {name_key(label): label for label in labels}
    samples = [
        replace(s, label=spelling.get(name_key(s.label), s.label)) for s in (*recorded, *new)
    ]
    order = {sample.image: row for row, sample in enumerate(data.samples)}
    samples.sort(key=lambda sample: order[sample.image])  # so that any two models' rows pair up
    # Choices are made on val, so a report on val leaves the unknown split unread.
    wanted = ("val",) if split == "val" else ("test", "unknown")
    chosen = [sample for sample in samples if sample.split in wanted]
    if not any(sample.split == wanted[0] for sample in chosen) and (
        not chosen or any(sample.split in KNOWN_SPLITS for sample in samples)
    ):
        raise DataError(
            f"{data.root} has no {wanted[0]} photos that this model didn't learn from: "
            "give other photos, or another --split"
        )
    if split == "val":
        notes.append("These are val photos, which also set the thresholds, so the figures flatter.")
    kinds = [KNOWN if s.label in labels and s.split != "unknown" else CONDITIONS for s in chosen]
    if strangers := {s.label for s in chosen if s.split != "unknown"} - set(labels):
        notes.append(
            f"These labels count as unknown conditions: {', '.join(sorted(strangers))}. "
            f"The model's are {', '.join(labels)}."
        )
    # A run names the group of a photo that has none after the photo, or after a copy of it.
    if {s.group for s in chosen} <= {"", *(s.image for s in (record or data).samples)}:
        notes.append(
            "The data names no patients or groups, so the intervals take every photo as "
            "independent. They are too narrow if several photos show one patient."
        )
    for name, folder in unknown.items():
        others = _other_kind(name, Path(folder))
        chosen += others
        kinds += [name] * len(others)
    return Selection(Dataset(data.root, tuple(chosen)), tuple(kinds), tuple(notes))


def _as_recorded(
    data: Dataset, labels: Sequence[str], record: Dataset | None
) -> tuple[list[Sample], list[Sample], list[str]]:
    """The photos that a run recorded, with its splits; those new to it; and notes on that."""
    if record is None:
        note = (
            "A model file doesn't record its training photos. The figures hold only if it "
            "learned from none of these."
        )
        return [], list(data.samples), [note]
    twins = recorded_twins(data, record)
    # Any photo of a patient whom the run learned from goes with them; `train` sorts last, and wins.
    by_learning = sorted(twins.items(), key=lambda pair: _LEARNED.get(pair[1].split, 0))
    patients = {s.group: twin for s, twin in by_learning if s.group and twin.split in _LEARNED}
    recorded, new = [], []
    for sample in data.samples:
        if twin := twins.get(sample):
            split = patients.get(sample.group, twin).split
            # The run may have read the labels through a label map.
            named = sample if name_key(sample.label) in map(name_key, labels) else twin
            sample = replace(sample, label=named.label, condition=named.condition)
            recorded.append(replace(sample, group=twin.group, split=split))
        elif sample.group not in patients:
            new.append(sample)

    notes = []
    if twins:
        notes.append(f"{len(twins)} photos are the run's own, and keep its recorded split.")
    if 2 * len(twins) > len(data.samples):
        new = []  # It is the run's own data, and the run left these out, perhaps as leaks.
    if unused := len(data.samples) - len(recorded) - len(new):
        notes.append(
            f"{unused} photos are not used: the run left them out, never had them, or learned "
            "from their groups. Evaluate new photos as data of their own."
        )
    if new:
        notes.append(
            f"{len(new)} photos are not in the run's record. The figures hold only if none of "
            "them is an altered copy of a training photo, or shows a training patient."
        )
    return recorded, new, notes


def without_leaks(data: Dataset) -> Dataset:
    """For data that gives its own splits: leave out what `train` would, lest it flatter."""
    placed = Dataset(data.root, tuple(sample for sample in data.samples if sample.split))
    found = [p for p in audit(placed).left_out if p.reason in (Reason.LEAK, Reason.CONFLICT)]
    dropped = {photo.image for photo in found}
    kept = tuple(sample for sample in data.samples if sample.image not in dropped)
    return dataclasses.replace(data, samples=kept, left_out=(*data.left_out, *found))


def _as_given(data: Dataset, samples: list[Sample], split: Split) -> tuple[list[Sample], list[str]]:
    """The data's own splits, for photos that no run has recorded."""
    unsplit = not any(sample.split in KNOWN_SPLITS for sample in data.samples)
    if samples and (unsplit or split == "all"):
        why = "The data has no splits" if unsplit else "The data's splits were set aside"
        tested = [s if s.split == "unknown" else replace(s, split="test") for s in samples]
        return tested, [f"{why}, so {len(samples)} photos count as test photos."]
    if skipped := sum(not sample.split for sample in samples):
        return samples, [f"{skipped} photos have no split while others do, and are not used."]
    return samples, []


def recorded_twins(data: Dataset, record: Dataset) -> dict[Sample, Sample]:
    """The samples that a run recorded, each with its entry in that record.

    A photo is told by its place or its bytes; if the run's file is gone, by its name.
    """
    places, gone, sizes = {}, {}, defaultdict(list)
    for twin, path in zip(record.samples, record.paths(record.samples), strict=True):
        places[path] = twin
        if path.is_file():
            sizes[path.stat().st_size].append(path)
        else:
            gone[twin.image] = twin
    twins: dict[Sample, Sample] = {}
    contents: dict[bytes, Sample] = {}
    for sample, path in zip(data.samples, data.paths(data.samples), strict=True):
        found = places.get(path) or gone.get(sample.image)
        if not found and path.is_file() and (size := path.stat().st_size) in sizes:
            contents |= {_digest(other): places[other] for other in sizes[size]}
            sizes[size] = []
            found = contents.get(_digest(path))
        if found:
            twins[sample] = found
    return twins


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _other_kind(name: str, folder: Path) -> list[Sample]:
    if name in (KNOWN, CONDITIONS) or ":" in name:
        raise DataError(f"a kind of unknown can't be named {name!r}: choose another name")
    photos = list(find_photos(folder.resolve())) if folder.is_dir() else []
    if not photos:
        raise DataError(f"{folder}: not a folder with photos in it")
    return [Sample(photo.as_posix(), name, split="unknown") for photo in photos]


def cell(sample: Sample, column: str) -> str:
    """What the label file says of a photo in one column."""
    own = {"label": sample.label, "condition": sample.condition}
    return own.get(column, sample.columns.get(column, ""))
