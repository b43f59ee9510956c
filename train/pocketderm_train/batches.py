"""Training batches. Each depends on the seed and its step alone, whoever prepares it."""

import math
from typing import NamedTuple

import torch
from torch import Tensor
from torch.utils.data import Dataset

from pocketderm_train.augmentation import Augmenter
from pocketderm_train.classes import balancing_weights
from pocketderm_train.course import Course
from pocketderm_train.errors import RecipeError
from pocketderm_train.machine import Machine
from pocketderm_train.mixup import Mixer
from pocketderm_train.networks import to_image
from pocketderm_train.recipe import Recipe
from pocketderm_train.seeding import Stream, seed
from pocketderm_train.teachers import Lessons


class Batch(NamedTuple):
    """Labelled photos first, then any outliers."""

    image: Tensor
    """[B, S, S, 3] in 0…1."""
    targets: Tensor
    """[labelled, conditions]: one-hot, or for a mixed photo λ and 1 − λ."""
    teacher_logits: Tensor | None = None
    """[labelled, conditions]."""
    teacher_features: Tensor | None = None
    teacher_map: Tensor | None = None

    def to(self, device: torch.device) -> "Batch":
        return Batch._make(None if part is None else part.to(device) for part in self)


class Batches(Dataset[Batch]):
    """One process's share of each step's batch.

    `map_size` is the side of the student's feature map, to which the lessons' maps are cropped.
    """

    def __init__(
        self,
        recipe: Recipe,
        course: Course,
        machine: Machine,
        lessons: Lessons | None = None,
        map_size: int = 1,
        per_epoch: int | None = None,
    ) -> None:
        size, processes = recipe.schedule.batch_size, machine.processes
        if size < 2 * processes:
            raise RecipeError(
                f"{processes} processes need a schedule.batch_size of {2 * processes}"
            )
        self.recipe, self.course, self.lessons, self.map_size = recipe, course, lessons, map_size
        self.per_epoch = per_epoch or math.ceil(len(course.conditions) / size)
        self._machine = machine
        self._augmenter = Augmenter(recipe.augmentation)
        self._mixer = Mixer(recipe.mixup, course) if recipe.mixup else None
        self._orders: dict[int, Tensor] = {}

    def __getitem__(self, step: int) -> Batch:
        schedule, known = self.recipe.schedule, len(self.course.conditions)
        epoch, position = divmod(step, self.per_epoch)
        labelled = self._order(epoch)[position].tolist()
        outliers = []
        if len(self.course.pixels) > known:
            seed(self.recipe.seed, Stream.OUTLIERS, step)
            count = (schedule.outliers_per_batch,)
            outliers = torch.randint(known, len(self.course.pixels), count).tolist()

        slots = list(enumerate([*labelled, *outliers]))
        examples = []
        for slot, index in slots[self._machine.rank :: self._machine.processes]:
            seed(self.recipe.seed, Stream.PHOTO, step, slot)
            examples.append(self._mixed(index))
        return Batch._make(
            None if parts[0] is None else torch.cat(parts) for parts in zip(*examples, strict=True)
        )

    def _order(self, epoch: int) -> Tensor:
        """[steps, batch]. Systematic sampling: each photo comes as often as its weight says, ±1."""
        if epoch not in self._orders:
            seed(self.recipe.seed, Stream.ORDER, epoch)
            weights = balancing_weights(self.course.labels, self.recipe.schedule.balance).double()
            count = self.per_epoch * self.recipe.schedule.batch_size
            marks = (torch.arange(count) + torch.rand((), dtype=torch.double)) / count
            drawn = torch.searchsorted(weights.cumsum(0)[:-1] / weights.sum(), marks)
            self._orders = {epoch: drawn[torch.randperm(count)].view(self.per_epoch, -1)}
        return self._orders[epoch]

    def _mixed(self, index: int) -> Batch:
        example = self._example(index)
        if not self._mixer or (pairing := self._mixer.pair(index)) is None:
            return example
        partner, share = pairing
        return Batch._make(
            None if mine is None or theirs is None else theirs.lerp(mine, share)
            for mine, theirs in zip(example, self._example(partner), strict=True)
        )

    def _example(self, index: int) -> Batch:
        """A batch of one. An outlier's labelled parts have no rows."""
        course, lessons = self.course, self.lessons
        picture = self._augmenter.mark(torch.from_numpy(course.pixels[index]).permute(2, 0, 1))
        view = self._augmenter.view(picture)
        picture = self._augmenter.degrade(view.of_picture(picture, self.recipe.student.input_size))
        image = to_image(picture.permute(1, 2, 0))[None]
        conditions = course.conditions[index : index + 1]
        targets = torch.eye(len(course.classes.conditions))[conditions]
        if lessons is None:
            return Batch(image, targets)
        return Batch(
            image,
            targets,
            lessons.logits[index : index + len(targets)],
            lessons.features[index, None],
            view.of_map(lessons.feature_map(index), self.map_size)[None],
        )
