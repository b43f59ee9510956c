"""The label files of public sets that are not one row a photo with one label column.

HAM10000 and PAD-UFES-20 need nothing here: their columns have usual names.
"""

import ast
from collections.abc import Callable
from pathlib import Path

from pocketderm_train.errors import DataError
from pocketderm_train.tables import Row, Table, read_table

LABEL_FILES = ("isic_*groundtruth*.csv", "ham10000_metadata*", "scin_cases.csv")
"""What their owners call them, in lower case."""

_ISIC_CLASSES = ("mel", "nv", "bcc", "ak", "akiec", "bkl", "df", "vasc", "scc", "unk")
_SCIN_IMAGES = (1, 2, 3)
_SCIN_WEIGHTS = "weighted_skin_condition_label"


def as_one_row_a_photo(table: Table, fold: Callable[[str], object]) -> Table:
    """Any other table is given back as it is. `fold` gives the label that a diagnosis will get."""
    names = set(table.header)
    if {"image", "mel", "nv", "bcc"} <= names:
        return _isic(table)
    if {"case_id", "image_1_path"} <= names:
        return _scin(table, _beside(table, "scin_labels.csv", "case_id", _SCIN_WEIGHTS), fold)
    if {"case_id", _SCIN_WEIGHTS} <= names:
        return _scin(_beside(table, "scin_cases.csv", "case_id", "image_1_path"), table, fold)
    return table


def _isic(truth: Table) -> Table:
    """One column for each class, holding 0 or 1. The lesion ids are in a second file."""
    classes = [name for name in truth.header if name in _ISIC_CLASSES]
    details = {}
    name = truth.file.name.replace("GroundTruth", "Metadata")
    if name != truth.file.name and truth.file.with_name(name).exists():
        details = {row.cells["image"]: row.cells for row in _beside(truth, name, "image").rows}
    rows = []
    for row in truth.rows:
        marked = [name for name in classes if row.cells[name].replace(",", ".") in ("1", "1.0")]
        if len(marked) > 1:
            raise DataError(f"{truth.file}, line {row.line}: more than one class is marked 1")
        label = "".join(marked).upper().replace("UNK", "unknown")
        cells = {name: cell for name, cell in row.cells.items() if name not in classes}
        rows.append(Row(row.line, details.get(cells["image"], {}) | cells | {"label": label}))
    return _table(truth.file, rows)


def _scin(cases: Table, labels: Table, fold: Callable[[str], object]) -> Table:
    """One row a case, with up to three photos and the dermatologists' weighted differential.

    The label is the diagnosis with the most weight. A tie has none, unless all in it fold into one.
    """
    graded = {row.cells["case_id"]: row for row in labels.rows}
    rows = []
    for case in cases.rows:
        grades = graded.get(case.cells["case_id"], Row(0, {}))
        leading = _leading(grades, labels.file)
        own, seen = "fitzpatrick_skin_type", "dermatologist_fitzpatrick_skin_type_label_1"
        types = (case.cells.get(own, ""), grades.cells.get(seen, ""))
        shared = {name: cell for name, cell in case.cells.items() if not name.startswith("image_")}
        shared |= {name: cell for name, cell in grades.cells.items() if "_label_" in name}
        shared.pop("dermatologist_skin_condition_on_label_name", None)
        shared["label"] = leading[0] if len(set(map(fold, leading))) == 1 else ""
        shared["skin_type"] = next((cell for cell in types if cell.startswith("FST")), "")
        for n in _SCIN_IMAGES:
            if image := case.cells.get(f"image_{n}_path"):
                shot = case.cells.get(f"image_{n}_shot_type", "")
                rows.append(Row(case.line, shared | {"image": image, "shot_type": shot}))
    return _table(cases.file, rows)


def _leading(grades: Row, file: Path) -> list[str]:
    try:
        weights = dict(ast.literal_eval(grades.cells.get(_SCIN_WEIGHTS) or "{}"))
        return [str(name) for name, weight in weights.items() if weight == max(weights.values())]
    except (ValueError, SyntaxError, TypeError) as error:
        raise DataError(f"{file}, line {grades.line}: {_SCIN_WEIGHTS} can't be read") from error


def _beside(table: Table, name: str, *needed: str) -> Table:
    file = table.file.with_name(name)
    if not file.exists():
        raise DataError(f"{table.file}: its other half, {name}, must be in the same folder")
    other = read_table(file, lambda header: sum(cell.lower() in needed for cell in header))
    if missing := set(needed) - set(other.header):
        raise DataError(f"{file}: no column {min(missing)}")
    return other


def _table(file: Path, rows: list[Row]) -> Table:
    blank = {name: "" for row in rows for name in row.cells} or {"image": "", "label": ""}
    return Table(file, tuple(blank), tuple(Row(row.line, blank | row.cells) for row in rows))
