"""Reading a labelled set of photos: a label file, or a folder per class."""

import dataclasses
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from pocketderm.folders import PHOTO_SUFFIXES, visible_entries
from pocketderm_train.class_folders import read_class_folders
from pocketderm_train.columns import recognised
from pocketderm_train.errors import DataError
from pocketderm_train.label_file import find_label_file, samples_of
from pocketderm_train.label_map import read_label_map
from pocketderm_train.photo_names import PhotoNames
from pocketderm_train.public_sets import as_one_row_a_photo
from pocketderm_train.samples import KNOWN_SPLITS, SPLITS, LeftOut, Sample, name_key
from pocketderm_train.tables import Table, read_table

__all__ = ["KNOWN_SPLITS", "SPLITS", "Dataset", "Layout", "Sample", "read_dataset"]


@dataclass(frozen=True)
class Dataset:
    root: Path
    samples: tuple[Sample, ...]
    left_out: tuple[LeftOut, ...] = ()
    """Photos that the data names, but gives no label to use."""
    notes: tuple[str, ...] = ()

    def split(self, name: str) -> list[Sample]:
        return [sample for sample in self.samples if sample.split == name]

    def paths(self, samples: Iterable[Sample]) -> list[Path]:
        return [self.root / sample.image for sample in samples]


@dataclass(frozen=True, kw_only=True)
class Layout:
    """What can't be told from the data itself. None means: find it by its usual name."""

    images: Path | None = None
    """The photos' folder, where it is not the label file's."""
    label_map: Path | None = None
    """A TOML file that folds diagnoses into labels."""
    image_column: str | None = None
    label_column: str | None = None
    group_column: str | None = None
    split_column: str | None = None
    condition_column: str | None = None
    skin_type_column: str | None = None
    sheet: str | None = None

    def named_columns(self) -> dict[str, str | None]:
        options = dataclasses.asdict(self).items()
        return {key.removesuffix("_column"): name for key, name in options if "_column" in key}


def read_dataset(data: str | os.PathLike[str], layout: Layout | None = None) -> Dataset:
    """Read a label file, a folder with one in it, or a folder per class. No photo is opened."""
    data, layout = Path(data), layout or Layout()
    for path in (data, layout.images, layout.label_map):
        if path and not Path(path).exists():
            raise DataError(f"{path}: no such file or folder")
    label_map = read_label_map(Path(layout.label_map)) if layout.label_map else None
    root = Path(layout.images or (data if data.is_dir() else data.parent)).resolve()
    photos, named, notes = PhotoNames(root), layout.named_columns(), list[str]()

    def read(file: Path) -> Table:
        return read_table(file, lambda header: recognised(header, named), layout.sheet)

    if file := find_label_file(data, photos, read) if data.is_dir() else data:
        table = as_one_row_a_photo(read(file), label_map.target if label_map else name_key)
        samples, left_out = samples_of(table, photos, named)
        notes += _unlisted(root, [*(s.image for s in samples), *(p.image for p in left_out)])
    elif layout.images or layout.sheet or any(named.values()):
        raise DataError(f"{data}: the options describe a label file, but this folder has none")
    else:
        samples, left_out = read_class_folders(root)
    samples = _unknown_set_aside(_one_spelling(samples))
    if label_map:
        if absent := label_map.absent(samples):
            notes.append(f"The label map names {', '.join(absent)}, which the data lacks.")
        samples, ignored = label_map.apply(samples)
        samples, left_out = _one_spelling(samples), left_out + ignored
    if not samples:
        raise DataError(f"{data}: no labelled photos; give a folder per class, or a label file")
    return Dataset(root, tuple(samples), tuple(left_out), tuple(notes))


def _one_spelling(samples: Sequence[Sample]) -> list[Sample]:
    """Names that differ only by case or spaces all get the commonest spelling."""

    def spellings(names: Iterable[str]) -> dict[str, str]:
        counts = Counter(names)
        ranked = sorted(counts, key=lambda name: (counts[name], name))
        commonest = {name_key(name): " ".join(name.split()) for name in ranked}
        return {name: commonest[name_key(name)] for name in counts}

    labels = spellings(sample.label for sample in samples)
    conditions = spellings(sample.condition for sample in samples)
    groups = spellings(sample.group for sample in samples)
    return [
        dataclasses.replace(
            s, label=labels[s.label], condition=conditions[s.condition], group=groups[s.group]
        )
        for s in samples
    ]


def _unknown_set_aside(samples: Sequence[Sample]) -> list[Sample]:
    """`unknown` is a verdict, so it is never taught as a label."""
    return [
        dataclasses.replace(s, split="unknown") if name_key(s.label) == "unknown" else s
        for s in samples
    ]


def _unlisted(root: Path, images: Sequence[str]) -> Iterator[str]:
    listed = {root / image for image in images}
    others = [
        entry
        for folder in sorted({path.parent for path in listed})
        if os.path.isdir(folder)  # noqa: PTH112 (`Path.is_dir` raises on a long name)
        for entry in visible_entries(folder)
        if entry.suffix.lower() in PHOTO_SUFFIXES and entry not in listed
    ]
    if others:
        count, example = len(others), others[0].name
        yield f"Photos with no row in the label file are not used: {count:,}, such as {example}."
