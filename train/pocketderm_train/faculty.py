"""Fine-tuned teachers, and whose logits are the target at each moment (Back et al. 2021)."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

from pocketderm_train.recipe import Target


def _curriculum(count: int, epoch: int, epochs: int, draw: int) -> list[int]:
    """Weakest to strongest and then all together, each for an equal share of the epochs."""
    stage = (epoch - 1) * (count + 1) // epochs
    return [stage] if stage < count else list(range(count))


CHOICES: dict[Target, Callable[[int, int, int, int], list[int]]] = {
    "best": lambda count, epoch, epochs, draw: [count - 1],
    "mean": lambda count, epoch, epochs, draw: list(range(count)),
    "random": lambda count, epoch, epochs, draw: [draw % count],
    "curriculum": _curriculum,
}
"""(teachers, epoch from 1, epochs, a random integer) to the teachers whose logits are averaged."""


class Faculty:
    """`teachers` go from weakest to strongest. They see the very picture that the student sees."""

    def __init__(self, teachers: Sequence[nn.Module], target: Target, epochs: int) -> None:
        self._teachers, self._choose, self._epochs = teachers, CHOICES[target], epochs

    @torch.no_grad()
    def logits(self, image: Tensor, epoch: int, draw: int) -> Tensor:
        chosen = self._choose(len(self._teachers), epoch, self._epochs, draw)
        return torch.stack([self._teachers[k](image).logits for k in chosen]).mean(0)
