"""Progress with time left, on standard error: a bar in a terminal, plain lines in a log."""

import os
import time
from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import TypeVar

from rich import progress
from rich.console import Console

from pocketderm.text import printable

T = TypeVar("T")

_SECONDS_BETWEEN_LINES = 20


def is_leader() -> bool:
    """Under torchrun, only the first process writes and speaks."""
    return os.environ.get("RANK", "0") == "0"


_console = Console(
    stderr=True,
    markup=False,
    highlight=False,
    emoji=False,
    soft_wrap=True,
    quiet=not is_leader(),
)


def say(message: str) -> None:
    _console.print(printable(message))


def track(items: Iterable[T], total: int, doing: str) -> Iterator[T]:
    """Yield `items`, showing how far along they are."""
    if _console.is_terminal:
        yield from progress.track(items, doing, total, console=_console)
        return
    say(doing)
    start = last_line = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        now = time.monotonic()
        if now - last_line >= _SECONDS_BETWEEN_LINES:
            left = timedelta(seconds=round((now - start) / done * (total - done)))
            say(f"{doing}: {done / total:.0%}, {left} left")
            last_line = now
