"""Reading a labelled set of photos: a labels.csv, or a folder per class."""

import csv
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from pocketderm.folders import find_photos, visible_entries
from pocketderm_train.errors import DataError
from pocketderm_train.samples import KNOWN_SPLITS, SPLITS, LeftOut, Sample

__all__ = ["KNOWN_SPLITS", "SPLITS", "Dataset", "Layout", "Sample", "read_dataset"]

_REQUIRED = ("image", "label")
_COLUMNS = (*_REQUIRED, "condition", "group", "split")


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


def read_dataset(data: Path, layout: Layout | None = None) -> Dataset:
    """Read a CSV file, a folder with a labels.csv, or a folder per class."""
    if not data.exists():
        raise DataError(f"{data}: no such file or folder")
    table = data / "labels.csv" if data.is_dir() else data
    root = table.parent.resolve()
    samples = read_table(table) if table.exists() else _read_folders(root)
    if not samples:
        raise DataError(f"{data}: no labelled photos; give a folder per class, or a labels.csv")
    return Dataset(root, tuple(samples))


def read_table(table: Path) -> list[Sample]:
    """Read a CSV with `image` and `label`, and any of `condition`, `group` and `split`."""
    try:
        with table.open(encoding="utf-8-sig", newline="") as file:
            reader = csv.reader(file, strict=True)
            rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except (UnicodeDecodeError, csv.Error) as error:
        raise DataError(f"{table}: not a UTF-8 CSV file ({error}); save it as CSV UTF-8") from error
    rows = [(line, row) for line, row in rows if any(row)]
    header = [name.lower() for name in rows[0][1]] if rows else []
    if any(header.count(name) > 1 for name in _COLUMNS) or not set(_REQUIRED) <= set(header):
        raise DataError(
            f"{table}: the first row must name the columns image and label, once each and "
            f"separated by commas, but it has {header}"
        )
    samples = []
    for line, row in rows[1:]:
        if any(row[len(header) :]):
            raise DataError(f"{table}, line {line}: too many cells; quote text that has a comma")
        cells = dict(zip(header, row, strict=False))
        sample = _sample({name: cells.get(name, "") for name in _COLUMNS}, table, line)
        sample.columns.update({k: v for k, v in cells.items() if k and k not in _COLUMNS})
        samples.append(sample)
    return samples


def _sample(cells: dict[str, str], table: Path, line: int) -> Sample:
    for name in _REQUIRED:
        if not cells[name]:
            raise DataError(f"{table}, line {line}: the {name} is empty")
    split = cells["split"].lower()
    if split and split not in SPLITS:
        raise DataError(f"{table}, line {line}: split '{split}' is not one of {', '.join(SPLITS)}")
    return Sample(
        cells["image"].replace("\\", "/"), cells["label"], cells["condition"], cells["group"], split
    )


def _read_folders(root: Path) -> list[Sample]:
    """Read root/CLASS/…, or root/SPLIT/CLASS/… where there is a `train` folder."""
    parents = {root: ""}
    if any(folder.name.lower() == "train" for folder in _subfolders(root)):
        parents = {folder: folder.name.lower() for folder in _subfolders(root)}
        for folder, split in parents.items():
            if split not in SPLITS:
                raise DataError(f"{folder}: beside `train`, expected one of {', '.join(SPLITS)}")
    return [
        Sample(photo.relative_to(root).as_posix(), folder.name, split=split)
        for parent, split in parents.items()
        for folder in _subfolders(parent)
        for photo in find_photos(folder)
    ]


def _subfolders(folder: Path) -> list[Path]:
    return [entry for entry in visible_entries(folder) if entry.is_dir()]
