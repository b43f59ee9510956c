"""The photos as the loop takes them. It is small and picklable: the pixels stay on disk."""

import dataclasses
import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from pocketderm_train.classes import Classes
from pocketderm_train.collages import write_collages
from pocketderm_train.dataset import Dataset
from pocketderm_train.errors import RecipeError
from pocketderm_train.photos import Photos, prepare_photos
from pocketderm_train.progress import say
from pocketderm_train.recipe import Recipe
from pocketderm_train.subsets import subsets_of


@dataclass(frozen=True)
class Rows:
    """An array in a file, read a row at a time, so that memory doesn't grow with it."""

    file: Path
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    offset: int = 0

    @classmethod
    def of(cls, mapped: NDArray[Any]) -> Self:
        assert isinstance(mapped, np.memmap)
        return cls(Path(str(mapped.filename)), mapped.dtype, mapped.shape, mapped.offset)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, row: int) -> NDArray[Any]:
        count = math.prod(self.shape[1:])
        start = self.offset + row * count * self.dtype.itemsize
        return np.fromfile(self.file, self.dtype, count, offset=start).reshape(self.shape[1:])

    def stack(self, rows: Iterable[int]) -> Tensor:
        return torch.from_numpy(np.stack([self[row] for row in rows]))


@dataclass(frozen=True)
class Course:
    pixels: Rows
    """The training photos and then the outliers, large enough to crop."""
    conditions: Tensor
    """[training photos]."""
    classes: Classes
    subsets: dict[str, list[str]]
    """The labels of the head, the middle and the tail."""
    inputs: Rows
    """Photos at the student's size, as the runtime prepares them."""
    val_rows: list[int]
    val_labels: Tensor
    digest: str

    @property
    def labels(self) -> Tensor:
        """[training photos]."""
        return self.classes.membership().argmax(1)[self.conditions]

    def without_outliers(self) -> Self:
        shape = (len(self.conditions), *self.pixels.shape[1:])
        return dataclasses.replace(self, pixels=dataclasses.replace(self.pixels, shape=shape))


def photos_for(recipe: Recipe, dataset: Dataset, outliers: Path | None, cache: Path) -> Photos:
    """Read, audit and split the photos, with the classes that `recipe` trains on."""
    loss = recipe.loss
    if outliers and not (loss.outliers or loss.teacher_features or loss.teacher_map):
        say("This recipe has no use for outliers")
        outliers = None
    elif not outliers and recipe.schedule.collages:
        outliers = write_collages(cache / "collages", recipe.schedule.collages)
    photos = prepare_photos(
        dataset,
        outliers,
        recipe.student.input_size,
        recipe.seed,
        cache,
        crop_side=_teachers_side(recipe),
        coverage=recipe.calibration.coverage,
    )
    if recipe.student.conditions:
        return photos
    return dataclasses.replace(photos, classes=photos.classes.coarse())


def course_of(recipe: Recipe, photos: Photos, cache: Path) -> Course:
    classes, samples = photos.classes, photos.dataset.split("train")
    subsets = recipe.subsets.model_dump() if recipe.subsets else subsets_of(samples)
    if sorted(label for labels in subsets.values() for label in labels) != list(classes.labels):
        raise RecipeError(f"[subsets] must name each of these once: {', '.join(classes.labels)}")
    large = photos.for_cropping(cache, _teachers_side(recipe))
    return Course(
        Rows.of(large.pixels),
        classes.condition_indices(samples),
        classes,
        subsets,
        Rows.of(photos.cache.pixels),
        photos.rows("val"),
        classes.label_indices(photos.dataset.split("val")),
        photos.digest(),
    )


def _teachers_side(recipe: Recipe) -> int:
    return max((teacher.input_size for teacher in recipe.teachers), default=0)
