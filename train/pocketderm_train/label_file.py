"""Finding a folder's label file, and turning its rows into samples."""

import fnmatch
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path, PurePosixPath

from pocketderm.folders import visible_entries
from pocketderm_train import public_sets
from pocketderm_train.columns import FOLDER, Named, find_columns, finer_groups
from pocketderm_train.errors import DataError
from pocketderm_train.photo_names import PhotoNames
from pocketderm_train.samples import SPLITS, LeftOut, Reason, Sample, name_key, split_named
from pocketderm_train.tables import TABLE_SUFFIXES, Table

_NO_LABEL = frozenset({"", "-", "?", "n/a", "#n/a", "nan", "null"})
_NO_VALUE = _NO_LABEL | {"na", "none", "unknown"}
_NO_SKIN_TYPE = _NO_VALUE | {"0", "-1", "none_identified"}
_SKIN_TYPES = ("I", "II", "III", "IV", "V", "VI")


def find_label_file(folder: Path, photos: PhotoNames, read: Callable[[Path], Table]) -> Path | None:
    """The table called `labels`, or a public set's, or else the one that names these photos."""
    files = [f for f in visible_entries(folder) if f.is_file() and not f.name.startswith("~$")]
    tables = [file for file in files if file.suffix.lower() in TABLE_SUFFIXES]
    found = (
        [file for file in tables if file.stem.lower() == "labels"]
        or [
            file
            for file in files
            if any(fnmatch.fnmatch(file.name.lower(), name) for name in public_sets.LABEL_FILES)
        ]
        or [file for file in tables if _names_photos(file, photos, read)]
    )
    if len(found) > 1:
        names = " and ".join(file.name for file in found)
        raise DataError(f"{folder}: {names} could each be the label file; give one as DATA")
    return found[0] if found else None


def _names_photos(file: Path, photos: PhotoNames, read: Callable[[Path], Table]) -> bool:
    try:
        table = read(file)
    except DataError as error:  # passing over it could silently turn folders into labels
        raise DataError(f"{error} (if it holds no labels, move it out of the folder)") from None
    return any(photos.has(cell) for row in table.rows for cell in row.cells.values())


def samples_of(
    table: Table, photos: PhotoNames, named: Named
) -> tuple[list[Sample], list[LeftOut]]:
    """The labelled photos, and those that have a row but no label."""
    roles = find_columns(table, named)
    used = {name for role, name in roles.items() if role != "skin_type"}
    skin_column = roles.get("skin_type")
    labelled = [row for row in table.rows if row.cells.get(roles["label"], FOLDER)]  # no totals
    skin_types = _skin_types(row.cells[skin_column] for row in labelled if skin_column)
    groupings = [roles["group"]] if named.get("group") else finer_groups(table, roles)
    samples, unlabelled = [], []
    for row in table.rows:
        cells = {role: row.cells.get(name, "") for role, name in roles.items()}
        ids = [row.cells[name] for name in groupings]
        cells["group"] = next((cell for cell in ids if name_key(cell) not in _NO_VALUE), "")
        try:
            image = photos.find(cells["image"]) if cells["image"] else ""
            if roles["label"] not in row.cells and roles["label"] == FOLDER:
                cells["label"] = PurePosixPath(image).parent.name
            if name_key(cells["label"]) in _NO_LABEL:
                where = f"line {row.line} of {table.file.name}"
                unlabelled += [LeftOut(image, Reason.UNLABELLED, where)] if image else []
                continue
            columns = {name: cell for name, cell in row.cells.items() if name not in used}
            if skin_column:
                columns["skin_type"] = skin_types[cells["skin_type"]]
            samples.append(_sample(image, cells, columns))
        except DataError as error:
            raise DataError(f"{table.file}, line {row.line}: {error}") from None
    return samples, unlabelled


def _sample(image: str, cells: Mapping[str, str], columns: dict[str, str]) -> Sample:
    if not image:
        raise DataError("it has a label but names no photo")
    split = cells.get("split", "")
    if split and not split_named(split):
        raise DataError(f"split '{split}' is not one of {', '.join(SPLITS)}")
    return Sample(
        image,
        cells["label"],
        cells.get("condition", ""),
        cells["group"],
        split_named(split) or "",
        columns,
    )


def _skin_types(cells: Iterable[str]) -> dict[str, str]:
    """Fitzpatrick types as I to VI, from 3, 3.0, FST3 or "type iii". Other scales are kept."""
    numerals = {
        spelling: numeral
        for number, numeral in enumerate(_SKIN_TYPES, 1)
        for spelling in (str(number), numeral.lower())
    } | dict.fromkeys(_NO_SKIN_TYPE, "")
    keys = {cell: re.sub(r"^(fst|type)|[.,]0$", "", name_key(cell)) for cell in set(cells)}
    monk_scale = any(key in ("7", "8", "9", "10") for key in keys.values())
    return {cell: cell if monk_scale else numerals.get(key, cell) for cell, key in keys.items()}
