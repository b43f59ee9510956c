"""Photos decoded by the runtime's own reader, and kept on disk so that memory stays flat."""

import hashlib
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pocketderm import PhotoError
from pocketderm.photo import Pixels, read_photo
from pocketderm_train.progress import track


@dataclass(frozen=True)
class Entry:
    row: int
    short_side: int
    digest: str


@dataclass(frozen=True)
class PixelCache:
    pixels: Pixels
    """[photos, side, side, 3], mapped from disk."""
    entries: dict[Path, Entry]
    errors: dict[Path, str]
    """The photos that couldn't be read, with the reason."""

    def rows(self, paths: Sequence[Path]) -> list[int]:
        return [self.entries[path].row for path in paths]


def cache_photos(paths: Sequence[Path], side: int, file: Path) -> PixelCache:
    """Decode every photo to `side`×`side`, on all cores."""
    shape = (len(paths), side, side, 3)
    entries, errors = {}, {}

    def read(path: Path) -> tuple[bytes, int] | PhotoError:
        try:
            photo = read_photo(path, side)
        except PhotoError as error:
            return error
        return photo.pixels.tobytes(), min(photo.size)

    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        # Written, not mapped: a full disk is then an OSError, where a mapping would crash.
        with file.open("wb") as stream:
            photos = track(pool.map(read, paths), len(paths), f"Reading photos at {side} px")
            for row, (photo, path) in enumerate(zip(photos, paths, strict=True)):
                if isinstance(photo, PhotoError):
                    errors[path] = str(photo)
                    stream.write(bytes(side * side * 3))
                else:
                    entries[path] = Entry(row, photo[1], hashlib.sha256(photo[0]).hexdigest())
                    stream.write(photo[0])
    finally:
        pool.shutdown(cancel_futures=True)
    return PixelCache(np.memmap(file, np.uint8, "r", shape=shape), entries, errors)
