"""All that a recipe asks of one step: its target, any noise, and the weighted loss terms."""

from collections.abc import Mapping
from typing import Self

import torch
from torch import Tensor, nn

from pocketderm_train.batches import Batch
from pocketderm_train.faculty import Faculty
from pocketderm_train.losses import TERMS, Setting
from pocketderm_train.machine import Machine
from pocketderm_train.recipe import Noise
from pocketderm_train.rivals import AddedNoise, Rival
from pocketderm_train.student import Seen


class Objective(nn.Module):
    """`terms` gives each name its weight, and a module from (Seen, Batch) to a loss."""

    def __init__(
        self,
        terms: Mapping[str, tuple[float, nn.Module]],
        noise: Noise | None = None,
        faculty: Faculty | None = None,
    ) -> None:
        super().__init__()
        self.weights = {name: weight for name, (weight, _) in terms.items()}
        self.terms = nn.ModuleDict({name: term for name, (_, term) in terms.items()})
        self.noise = AddedNoise(noise) if noise else None
        self.faculty = faculty

    @classmethod
    def of(
        cls, setting: Setting, noise: Noise | None = None, faculty: Faculty | None = None
    ) -> Self:
        """With the terms that the recipe gives a weight."""
        weights = {name: getattr(setting.loss, name) for name in TERMS}
        terms = {name: (weight, TERMS[name](setting)) for name, weight in weights.items() if weight}
        return cls(terms, noise, faculty)

    def teach(self, batch: Batch, epoch: int, machine: Machine) -> Batch:
        """Add the fine-tuned teachers' logits. With frozen teachers too, each kind counts half."""
        if not self.faculty:
            return batch
        with machine.autocast():
            draw = int(torch.randint(2**31, ()))
            logits = self.faculty.logits(batch.image[: len(batch.targets)], epoch, draw).float()
        frozen = batch.teacher_logits
        return batch._replace(teacher_logits=logits if frozen is None else (logits + frozen) / 2)

    def disturb(self, batch: Batch) -> Tensor:
        """The pictures that the student sees."""
        image: Tensor = self.noise(batch) if self.noise else batch.image
        return image

    def rivals(self) -> list[Rival]:
        return [part for part in self.modules() if isinstance(part, Rival)]

    def forward(self, seen: Seen, batch: Batch) -> dict[str, Tensor]:
        return {name: self.weights[name] * term(seen, batch) for name, term in self.terms.items()}
