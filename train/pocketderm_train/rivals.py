"""Small networks that train against the student, each in a step of its own after the student's."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from pocketderm_train.batches import Batch
from pocketderm_train.recipe import Noise
from pocketderm_train.student import Seen

_DISCRIMINATOR_WIDTH = 64
_GENERATOR_WIDTH = 20


class Rival(nn.Module):
    name: str

    def loss(self, student: nn.Module, seen: Seen, batch: Batch) -> Tensor:
        """What the rival minimises. `batch` is free of added noise."""
        raise NotImplementedError


class Discriminator(Rival):
    """Three linear layers that tell the teacher's logits from the student's (Back et al. 2021).

    It minimises −log D(teacher) − log(1 − D(student)).
    """

    name = "discriminator"

    def __init__(self, classes: int) -> None:
        super().__init__()
        width = _DISCRIMINATOR_WIDTH
        self.layers = nn.Sequential(
            nn.Linear(classes, width),
            nn.ReLU(),
            nn.Linear(width, width),
            nn.ReLU(),
            nn.Linear(width, 1),
        )

    def forward(self, logits: Tensor) -> Tensor:
        """The log-odds that `logits` are a teacher's. A shift shared by all classes is no clue."""
        odds: Tensor = self.layers(logits - logits.mean(1, keepdim=True))
        return odds

    def loss(self, student: nn.Module, seen: Seen, batch: Batch) -> Tensor:
        assert batch.teacher_logits is not None
        imitation = seen.logits[: len(batch.targets)].detach()
        return F.softplus(-self(batch.teacher_logits)).mean() + F.softplus(self(imitation)).mean()


class AddedNoise(nn.Module):
    """Noise of deviation σ on a share of each batch, clipped to 0…1 (Rusak et al. 2020).

    It is Gaussian (GNT), or shaped by a generator (ANT).
    """

    def __init__(self, recipe: Noise) -> None:
        super().__init__()
        self.recipe = recipe
        self.generator = NoiseGenerator(recipe) if recipe.adversarial else None

    @torch.no_grad()
    def forward(self, batch: Batch) -> Tensor:
        count = _noisy_rows(self.recipe, batch)
        chosen = batch.image[:count]
        noise = torch.randn_like(chosen)
        noisy = _add(chosen, self.generator(noise) if self.generator else noise, self.recipe)
        return torch.cat([noisy, batch.image[count:]])


class NoiseGenerator(Rival):
    """Reshapes Gaussian noise, at the same strength, to raise the student's cross-entropy."""

    name = "noise_generator"

    def __init__(self, recipe: Noise) -> None:
        super().__init__()
        self.recipe, width = recipe, _GENERATOR_WIDTH
        last = nn.Conv2d(width, 3, 1, bias=False)
        nn.init.zeros_(last.weight)  # so that it starts as Gaussian noise
        self.layers = nn.Sequential(
            nn.Conv2d(3, width, 3, padding=1),
            nn.ReLU(),
            nn.Conv2d(width, width, 1),
            nn.ReLU(),
            last,
        )

    def forward(self, noise: Tensor) -> Tensor:
        """[B, S, S, 3] to the same, with a root mean square of 1 in each picture."""
        shaped: Tensor = noise + self.layers(noise.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        return shaped * shaped.square().mean((1, 2, 3), keepdim=True).rsqrt()

    def loss(self, student: nn.Module, seen: Seen, batch: Batch) -> Tensor:
        count = _noisy_rows(self.recipe, batch)
        chosen = batch.image[:count]
        student.eval()  # or this pass would shift the batch norms' statistics
        logits = student(_add(chosen, self(torch.randn_like(chosen)), self.recipe)).logits
        student.train()
        return -F.cross_entropy(logits, batch.targets[:count])


def _noisy_rows(recipe: Noise, batch: Batch) -> int:
    return max(1, round(recipe.share * len(batch.targets)))


def _add(image: Tensor, noise: Tensor, recipe: Noise) -> Tensor:
    return (image + recipe.sigma * noise).clamp(0, 1)
