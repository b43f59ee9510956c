"""Drawing training batches: labelled photos first, then any outliers."""

from dataclasses import dataclass

import torch
from torch import Tensor

from pocketderm.photo import Pixels
from pocketderm_train.augmentation import Augmenter
from pocketderm_train.networks import to_image
from pocketderm_train.recipe import Recipe
from pocketderm_train.teachers import Lessons


@dataclass(frozen=True)
class Batch:
    image: Tensor
    """[B, S, S, 3] in 0…1."""
    conditions: Tensor
    """[labelled]. The rows of `image` after these are outliers."""
    teacher_logits: Tensor | None = None
    teacher_features: Tensor | None = None
    teacher_map: Tensor | None = None


@dataclass(frozen=True)
class Batches:
    """`pixels` holds the labelled photos, then the outliers."""

    recipe: Recipe
    pixels: Pixels
    conditions: Tensor
    weights: Tensor
    per_epoch: int
    lessons: Lessons | None = None
    map_size: int = 1
    """The side of the student's feature map, to which the lessons' maps are cropped."""

    def draw(self) -> Batch:
        schedule, augmenter = self.recipe.schedule, Augmenter(self.recipe.augmentation)
        chosen = labelled = torch.multinomial(self.weights, schedule.batch_size, replacement=True)
        if len(self.pixels) > len(self.conditions):
            count = (schedule.outliers_per_batch,)
            chosen = torch.cat(
                [labelled, torch.randint(len(self.conditions), len(self.pixels), count)]
            )

        pictures, views = [], []
        for index in chosen.tolist():
            picture = torch.tensor(self.pixels[index]).permute(2, 0, 1)
            views.append(view := augmenter.view(picture))
            picture = view.of_picture(picture, self.recipe.student.input_size)
            pictures.append(augmenter.degrade(picture).permute(1, 2, 0))
        image = to_image(torch.stack(pictures))
        if self.lessons is None:
            return Batch(image, self.conditions[labelled])
        maps = [
            view.of_map(self.lessons.feature_map(index), self.map_size)
            for index, view in zip(chosen.tolist(), views, strict=True)
        ]
        return Batch(
            image,
            self.conditions[labelled],
            self.lessons.logits[labelled],
            self.lessons.features[chosen],
            torch.stack(maps),
        )
