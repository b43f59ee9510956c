"""Corrupted pictures, and models' answers for them, kept on disk within a size limit."""

import contextlib
import os
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pocketderm_train.progress import say

_HEADER = 1024  # bytes; more than any entry's .npy header
# Nothing else in the folder is ever counted or removed. A killed process may leave a draft.
_ENTRY = re.compile(r"(?:\.draft-\d+-)?([0-9a-f]{32})-\w+\.corrupted\.npy")


def default_folder() -> Path:
    home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(home) / "pocketderm" / "corruptions"


@dataclass(frozen=True)
class CorruptionCache:
    """It holds pictures of the photos. With `gigabytes` at 0, nothing is written."""

    folder: Path = field(default_factory=default_folder)
    gigabytes: float = 4.0

    def read(self, photo: str, part: str) -> NDArray[Any] | None:
        """None if the entry is missing or cut short."""
        path = self._path(photo, part)
        try:
            array: NDArray[Any] = np.load(path)
        except (OSError, ValueError, EOFError):
            return None
        with contextlib.suppress(OSError):  # a read-only cache still serves
            os.utime(path)
        return array

    def write(self, photo: str, part: str, array: NDArray[Any], in_use: Collection[str]) -> None:
        """Keep `array`, if dropping entries of photos that are not in use makes room for it."""
        try:
            if self._make_room(array.nbytes + _HEADER, in_use):
                self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                # Not `staged`: two evaluations may be writing the same entry at once.
                path = self._path(photo, part)
                draft = path.with_name(f".draft-{os.getpid()}-{path.name}")
                np.save(draft, array)
                draft.replace(path)
        except OSError as error:
            say(f"Not cached: {error}")

    def _make_room(self, room: int, in_use: Collection[str]) -> bool:
        """Drop the least recently used entries until `room` bytes are free, and say if they are."""
        entries = []
        for file in os.scandir(self.folder) if self.folder.exists() else ():
            if match := _ENTRY.fullmatch(file.name):
                with contextlib.suppress(FileNotFoundError):
                    status = file.stat()
                    entries.append((status.st_mtime, status.st_size, match[1], file.name))
        excess = sum(size for _, size, _, _ in entries) + room - self.gigabytes * 1e9
        spare = [(size, name) for _, size, photo, name in sorted(entries) if photo not in in_use]
        if excess > sum(size for size, _ in spare):
            return False
        for size, name in spare:
            if excess > 0:
                (self.folder / name).unlink(missing_ok=True)
                excess -= size
        return True

    def _path(self, photo: str, part: str) -> Path:
        return self.folder / f"{photo}-{part}.corrupted.npy"
