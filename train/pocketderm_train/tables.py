"""A CSV, TSV or xlsx file, as a spreadsheet saves it, to rows of text under a header."""

import csv
import io
import re
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pocketderm_train.errors import DataError

TABLE_SUFFIXES = frozenset({".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".ods", ".numbers"})

_DELIMITERS = ",;\t"
_MAX_TITLE_ROWS = 30

Lines = list[tuple[int, list[str]]]


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]
    """One for every column."""


@dataclass(frozen=True)
class Table:
    file: Path
    header: tuple[str, ...]
    """In lower case. A name may be there twice; `Row.cells` then holds the first."""
    rows: tuple[Row, ...]


def column_key(name: str) -> str:
    """The same for "Image ID", "image_id" and "imageId"."""
    return re.sub(r"[\W_]", "", name.casefold())


def read_table(
    file: Path, recognised: Callable[[Sequence[str]], int], sheet: str | None = None
) -> Table:
    """The header is the first row with the most `recognised` names; rows above it are a title.

    The same count picks the delimiter, and the sheet.
    """

    def merit(row: tuple[int, list[str]]) -> tuple[int, int]:
        count = recognised(row[1])
        return count, sum(map(bool, row[1])) > 1 if count else sum(map(bool, row[1]))

    def best(lines: Lines) -> tuple[int, int]:
        return max(map(merit, lines[:_MAX_TITLE_ROWS]), default=(0, 0))

    if file.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise DataError(f"{file}: save it as .xlsx or CSV UTF-8")
    if file.suffix.lower() in (".xlsx", ".xlsm"):
        sheets = _read_sheets(file, sheet)
        lines = max(sheets.values(), key=best, default=[])
        rivals = [name for name, other in sheets.items() if best(other) == best(lines)]
        if len(rivals) > 1 and best(lines)[0]:
            raise DataError(f"{file}: sheets {rivals} all hold labels; choose one with --sheet")
    elif sheet is not None:
        raise DataError(f"{file}: --sheet is for a workbook")
    else:
        lines = _read_text(file, best)
    if not lines:
        raise DataError(f"{file}: the table is empty")
    start = next(n for n, row in enumerate(lines) if merit(row) == best(lines))
    return _under_header(file, lines[start][1], lines[start + 1 :])


def _under_header(file: Path, names: list[str], lines: Lines) -> Table:
    header = [" ".join(name.lower().split()) for name in names]
    places = {name: header.index(name) for name in header if name}
    rows = []
    for line, cells in lines:
        if any(cells[len(header) :]):
            raise DataError(f"{file}, line {line}: too many cells; quote text that has a comma")
        if cells != names:  # the header again, where two files were joined
            padded = cells + [""] * len(header)
            rows.append(Row(line, {name: padded[place] for name, place in places.items()}))
    return Table(file, tuple(filter(None, header)), tuple(rows))


def _read_text(file: Path, merit: Callable[[Lines], tuple[int, int]]) -> Lines:
    try:
        text = file.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise DataError(f"{file}: not UTF-8 text ({error}); save it as CSV UTF-8") from error

    def parse(delimiter: str, rows: int | None) -> Lines:
        # Quotes are checked only once the delimiter is known: with a wrong one they look broken.
        stream = io.StringIO(text, newline="")
        reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=True, strict=not rows)
        lines: Lines = []
        try:
            for cells in reader:
                lines += _filled([(reader.line_num, cells)])
                if len(lines) == rows:
                    break
        except csv.Error as error:
            line = lines[-1][0] + 1 if lines else 1
            raise DataError(f"{file}, line {line}: {error}; check its quotes") from error
        return lines

    return parse(max(_DELIMITERS, key=lambda d: merit(parse(d, _MAX_TITLE_ROWS))), None)


def _read_sheets(file: Path, wanted: str | None) -> dict[str, Lines]:
    """The wanted sheet, or every visible one. Cells merged downwards count for each row."""
    import openpyxl  # slow to import, and only workbooks need it

    try:
        with warnings.catch_warnings(action="ignore"):  # of styles and such that it can't keep
            book = openpyxl.load_workbook(file, data_only=True)
    except OSError:
        raise
    except Exception as error:  # zip and XML readers have no one error type
        raise DataError(f"{file}: not a whole .xlsx workbook ({error})") from error
    sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    if wanted is not None:
        sheets = [sheet for sheet in book.worksheets if sheet.title.lower() == wanted.lower()]
        if not sheets:
            raise DataError(f"{file}: no sheet '{wanted}'; it has {', '.join(book.sheetnames)}")
    found = {}
    for sheet in sheets:
        rows = [[_text(value) for value in row] for row in sheet.iter_rows(values_only=True)]
        for area in sheet.merged_cells.ranges:
            for row in rows[area.min_row : area.max_row]:
                row[area.min_col - 1] = rows[area.min_row - 1][area.min_col - 1]
        found[sheet.title] = _filled(enumerate(rows, 1))
    return found


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def _filled(lines: Iterable[tuple[int, list[str]]]) -> Lines:
    stripped = ((line, [cell.strip() for cell in cells]) for line, cells in lines)
    return [(line, cells) for line, cells in stripped if any(cells)]
