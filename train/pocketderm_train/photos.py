"""A data set made ready for training: read, split, and cached at the student's input size."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from pocketderm.folders import find_photos
from pocketderm_train.classes import Classes
from pocketderm_train.dataset import Dataset
from pocketderm_train.errors import DataError
from pocketderm_train.pixel_cache import PixelCache, cache_photos
from pocketderm_train.progress import say
from pocketderm_train.splits import assign_splits

_CROP_HEADROOM = 1.4  # crops come from a larger square, so that a typical one is not enlarged


@dataclass(frozen=True)
class Photos:
    dataset: Dataset
    """The readable photos, each with its group and split."""
    outliers: list[Path]
    classes: Classes
    cache: PixelCache

    def rows(self, split: str) -> list[int]:
        return self.cache.rows(self.dataset.paths(self.dataset.split(split)))

    def digest(self) -> str:
        """Changes with any picture, label, group or split."""
        pictures = [entry.digest for entry in self.cache.entries.values()]
        return hashlib.sha256(ascii((self.dataset.samples, pictures)).encode()).hexdigest()

    def for_cropping(self, folder: Path, at_least: int = 0) -> PixelCache:
        """The training photos, then the outliers, read again at a larger size."""
        side = max(round(_CROP_HEADROOM * self.cache.pixels.shape[1]), at_least)
        paths = [*self.dataset.paths(self.dataset.split("train")), *self.outliers]
        large = cache_photos(paths, side, folder / "large.bin")
        if large.errors:
            raise DataError(f"a photo changed during training: {min(large.errors.values())}")
        return large


def prepare_photos(
    dataset: Dataset, outliers: Path | None, side: int, seed: int, folder: Path
) -> Photos:
    """Photos that can't be read are named and left out."""
    strays = list(find_photos(outliers)) if outliers and outliers.is_dir() else []
    if outliers and not strays:
        raise DataError(f"{outliers}: not a folder with photos in it")
    paths = list(dict.fromkeys([*dataset.paths(dataset.samples), *strays]))
    cache = cache_photos(paths, side, folder / "input.bin")
    readable = [s for s in dataset.samples if dataset.root / s.image in cache.entries]
    if not readable:
        raise DataError(f"no photo can be read; the first: {cache.errors[paths[0]]}")
    for error in cache.errors.values():
        say(f"Left out {error}")
    digests = [cache.entries[path].digest for path in dataset.paths(readable)]
    dataset = Dataset(dataset.root, tuple(assign_splits(readable, digests, seed)))
    strays = [path for path in strays if path in cache.entries]
    return Photos(dataset, strays, Classes.of(dataset.split("train")), cache)
