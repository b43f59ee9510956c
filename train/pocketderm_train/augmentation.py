"""A random view of a training photo, and the same view of its teacher's feature map."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor
from torchvision.transforms import v2

from pocketderm_train import spoiling
from pocketderm_train.recipe import Augmentation

_AFFINE = v2.RandomAffine(45, (0.06, 0.06), (0.9, 1.1), interpolation=v2.InterpolationMode.BILINEAR)


class View(NamedTuple):
    """A crop, as shares of the photo's sides, then a mirror, then quarter turns."""

    top: float
    left: float
    height: float
    width: float
    mirrored: bool
    turns: int

    def of_picture(self, picture: Tensor, side: int) -> Tensor:
        """uint8 [3, H, H] to [3, side, side]."""
        box = (round(share * picture.shape[1]) for share in self[:4])
        return self._oriented(v2.functional.resized_crop(picture, *box, [side, side]))

    def of_map(self, feature_map: Tensor, side: int) -> Tensor:
        """[D, H, H] to [D, side, side]: the features at the centre of each cell of the crop."""
        x, y = 2 * self.left + self.width - 1, 2 * self.top + self.height - 1
        affine = torch.tensor([[[self.width, 0, x], [0, self.height, y]]])
        grid = F.affine_grid(affine, [1, 1, side, side], align_corners=False)
        cells = F.grid_sample(feature_map[None], grid, padding_mode="border", align_corners=False)
        return self._oriented(cells[0])

    def _oriented(self, planes: Tensor) -> Tensor:
        return (planes.flip(2) if self.mirrored else planes).rot90(self.turns, (1, 2))


class Augmenter:
    """Draws from torch's global generator, which the caller seeds."""

    def __init__(self, recipe: Augmentation) -> None:
        self._recipe = recipe
        self.mark = _sometimes(spoiling.rewatermarked, recipe.watermark)
        self._degrade = v2.Compose(
            [
                v2.RandomApply([_AFFINE], recipe.affine),
                v2.RandomApply([v2.RandAugment()], recipe.randaugment),
                v2.RandomApply([v2.ColorJitter(0.3, 0.3, 0.2)], recipe.colour),
                v2.RandomApply([v2.ColorJitter(hue=0.05)], recipe.hue),
                v2.RandomApply([v2.GaussianBlur(7, (0.3, 1.5))], recipe.blur),
                _sometimes(spoiling.smeared, recipe.smear),
                _sometimes(spoiling.retoned, recipe.tone),
                _sometimes(spoiling.veiled, recipe.veil),
                _sometimes(spoiling.recompressed, recipe.jpeg),
                v2.RandomApply([v2.GaussianNoise(sigma=0.04)], recipe.noise),
            ]
        )

    def view(self, picture: Tensor) -> View:
        recipe = self._recipe
        box = v2.RandomResizedCrop.get_params(picture, (recipe.min_crop_area, 1), (0.7, 1 / 0.7))
        top, left, height, width = (length / picture.shape[1] for length in box)
        turns = int(torch.randint(4, ())) if torch.rand(()) < recipe.turn else 0
        return View(top, left, height, width, bool(torch.rand(()) < recipe.flip), turns)

    def degrade(self, picture: Tensor) -> Tensor:
        """What a poor camera does. Frozen teachers never see it."""
        degraded: Tensor = self._degrade(picture.contiguous())
        return degraded


def _sometimes(spoil: Callable[[Tensor], Tensor], share: float) -> Callable[[Tensor], Tensor]:
    return functools.partial(_by_chance, spoil, share)  # a loader's workers need it pickled


def _by_chance(spoil: Callable[[Tensor], Tensor], share: float, picture: Tensor) -> Tensor:
    return spoil(picture) if share and torch.rand(()) < share else picture
