"""Messages and tables for a person at a terminal."""

import contextlib
import sys
from collections.abc import Iterable, Iterator, Sequence


def printable(text: str) -> str:
    from pocketderm.text import printable  # not at the top: --help needs no NumPy

    return printable(text)


def complain(message: str) -> None:
    print(f"pocketderm: {printable(message)}", file=sys.stderr)


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Aligned columns that are never wrapped or cut, so a log or a pipe gets every digit."""
    lines = [[printable(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())


@contextlib.contextmanager
def needing(extra: str) -> Iterator[None]:
    """Turn a missing package into the line that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        complain(f"this needs {error.name}: in pocketderm's folder, run pip install '.[{extra}]'")
        raise SystemExit(1) from error
