"""Photos decoded by the runtime's own reader, and kept on disk so that memory stays flat."""

import contextlib
import dataclasses
import hashlib
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pocketderm import PhotoError
from pocketderm.decoding import check_file_size, decode
from pocketderm.parallel import in_order
from pocketderm.photo import Photo, Pixels, prepare
from pocketderm_train.copies import thumbnails_of
from pocketderm_train.progress import track


@dataclass(frozen=True)
class Entry:
    row: int
    size: tuple[int, int]
    """Width and height of the upright original."""
    digest: str
    thumbnails: tuple[bytes, ...]

    @property
    def short_side(self) -> int:
        return min(self.size)


@dataclass(frozen=True)
class Survey:
    """What is known of each photo once it has been read, without its pixels."""

    entries: dict[Path, Entry]
    errors: dict[Path, str]
    """The photos that couldn't be read, each as "path: cause"."""


@dataclass(frozen=True)
class PixelCache(Survey):
    pixels: Pixels
    """[photos, side, side, 3], mapped from disk."""

    def rows(self, paths: Sequence[Path]) -> list[int]:
        return [self.entries[path].row for path in paths]


@dataclass(frozen=True)
class Enlargements:
    """Some of the photos at a second, larger size, saved while their originals are decoded."""

    wanted: Container[Path]
    side: int
    file: Path

    def select(self, survey: Survey, paths: Sequence[Path], file: Path) -> PixelCache:
        """Move `paths` to a cache of their own, in that order, and delete the rest."""
        saved = [path for path in survey.entries if path in self.wanted]
        rows, length = {path: row for row, path in enumerate(saved)}, self.side**2 * 3
        with self.file.open("rb") as source, file.open("wb") as target:
            for path in paths:
                source.seek(rows[path] * length)
                target.write(source.read(length))
        self.file.unlink()
        entries = {p: dataclasses.replace(survey.entries[p], row=n) for n, p in enumerate(paths)}
        return PixelCache(entries, {}, _mapped(file, len(paths), self.side))


def survey_photos(paths: Sequence[Path], side: int) -> Survey:
    """Decode every photo, and keep no pixels."""
    return _survey(paths, lambda _: [side], lambda _: None)


def cache_photos(
    paths: Sequence[Path], side: int, file: Path, larger: Enlargements | None = None
) -> PixelCache:
    """Decode every photo once, to the `side`×`side` pixels that the runtime would see."""

    def sides(path: Path) -> list[int]:
        return [side, larger.side] if larger and path in larger.wanted else [side]

    # Written, not mapped: a full disk is then an OSError, where a mapping would crash.
    with contextlib.ExitStack() as stack:
        files = [file, larger.file] if larger else [file]
        streams = [stack.enter_context(name.open("wb")) for name in files]

        def keep(photos: Sequence[Photo]) -> None:
            for stream, photo in zip(streams, photos, strict=False):
                stream.write(photo.pixels.tobytes())

        survey = _survey(paths, sides, keep)
    return PixelCache(survey.entries, survey.errors, _mapped(file, len(survey.entries), side))


def _mapped(file: Path, count: int, side: int) -> Pixels:
    shape = (count, side, side, 3)
    return np.memmap(file, np.uint8, "r", shape=shape) if count else np.empty(shape, np.uint8)


def _survey(
    paths: Sequence[Path],
    sides: Callable[[Path], Sequence[int]],
    keep: Callable[[Sequence[Photo]], None],
) -> Survey:
    def read(path: Path) -> list[Photo] | str:
        try:
            return _read(path, sides(path))
        except (PhotoError, OSError, ValueError) as error:  # ValueError: a NUL in the name
            return f"{path}: {getattr(error, 'strerror', None) or error}"

    survey = Survey({}, {})
    with contextlib.closing(in_order(read, paths)) as results:
        for photos, path in zip(track(results, len(paths), "Reading photos"), paths, strict=True):
            if isinstance(photos, str):
                survey.errors[path] = photos
                continue
            pixels, row = photos[0].pixels, len(survey.entries)
            digest = hashlib.sha256(pixels.tobytes()).hexdigest()
            survey.entries[path] = Entry(row, photos[0].size, digest, thumbnails_of(photos[0]))
            keep(photos)
    return survey


def _read(path: Path, sides: Sequence[int]) -> list[Photo]:
    """The photo at each size, the first exactly as `read_photo` gives it.

    A JPEG is decoded at a fraction of its size, and again only if that is too few pixels.
    """
    check_file_size(path.stat().st_size)
    data = path.read_bytes()
    decoded, photos = decode(data, sides[0]), []
    for side in sides:
        if decoded.reduction > 1 and min(decoded.image.size) < side:
            decoded = decode(data, side)
        photos.append(prepare(decoded, side))
    return photos
