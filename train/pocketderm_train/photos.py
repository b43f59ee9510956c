"""A data set made ready for training: read, audited, split, and cached at the student's size."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from pocketderm.folders import find_photos
from pocketderm_train.audit import examine
from pocketderm_train.classes import Classes
from pocketderm_train.dataset import Dataset
from pocketderm_train.errors import DataError
from pocketderm_train.findings import Audit
from pocketderm_train.pixel_cache import Enlargements, PixelCache, cache_photos
from pocketderm_train.progress import say

_CROP_HEADROOM = 1.4  # crops come from a larger square, so that a typical one is not enlarged
_MAX_FINDINGS_SAID = 10  # of each kind


@dataclass(frozen=True)
class Photos:
    dataset: Dataset
    """The photos that the audit kept, each with its group and split."""
    outliers: list[Path]
    classes: Classes
    cache: PixelCache
    audit: Audit
    large: PixelCache | None = None
    """What `for_cropping` gives, where it was saved as the photos were first read."""

    def rows(self, split: str) -> list[int]:
        return self.cache.rows(self.dataset.paths(self.dataset.split(split)))

    def digest(self) -> str:
        """Changes with any picture, label, group or split."""
        paths = [*self.dataset.paths(self.dataset.samples), *self.outliers]
        pictures = [self.cache.entries[path].digest for path in paths]
        return hashlib.sha256(ascii((self.dataset.samples, pictures)).encode()).hexdigest()

    def for_cropping(self, folder: Path, at_least: int = 0) -> PixelCache:
        """The training photos, then the outliers, at a larger size."""
        side = _crop_side(self.cache.pixels.shape[1], at_least)
        paths = [*self.dataset.paths(self.dataset.split("train")), *self.outliers]
        if self.large and self.large.pixels.shape[1] == side and [*self.large.entries] == paths:
            return self.large
        large = cache_photos(paths, side, folder / "large-again.bin")
        if large.errors:
            raise DataError(f"a photo changed during training: {min(large.errors.values())}")
        return large


def prepare_photos(
    dataset: Dataset,
    outliers: Path | None,
    side: int,
    seed: int,
    folder: Path,
    *,
    crop_side: int | None = 0,
    coverage: float = 0.9,
) -> Photos:
    """Read and audit the photos, say what was found, and leave out what would mislead.

    `crop_side` is what `for_cropping` will be given as `at_least`: no original is then decoded
    twice. None is for a caller that won't crop.
    """
    strays = list(find_photos(outliers)) if outliers and outliers.is_dir() else []
    if outliers and not strays:
        raise DataError(f"{outliers}: not a folder with photos in it")
    larger = None
    if crop_side is not None:
        trainable = dataset.paths(s for s in dataset.samples if s.split in ("", "train"))
        larger = Enlargements(
            {*trainable, *strays}, _crop_side(side, crop_side), folder / "all.bin"
        )
    paths = list(dict.fromkeys([*dataset.paths(dataset.samples), *strays]))
    cache = cache_photos(paths, side, folder / "input.bin", larger)

    audit = examine(dataset, cache, seed, coverage, strays)
    for line in audit.lines(_MAX_FINDINGS_SAID):
        say(line)
    if audit.obstacles:
        raise DataError(audit.obstacles[0])
    left_out = {photo.image for photo in audit.left_out}
    strays = [path for path in strays if path in cache.entries and str(path) not in left_out]
    train = audit.dataset.split("train")
    cropped = [*dataset.paths(train), *strays]
    large = larger.select(cache, cropped, folder / "large.bin") if larger else None
    return Photos(audit.dataset, strays, Classes.of(train), cache, audit, large)


def _crop_side(input_side: int, at_least: int) -> int:
    return max(round(_CROP_HEADROOM * input_side), at_least)
