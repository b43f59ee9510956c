"""Heads other than a linear layer. Each has a `weight`: its logits' slope, up to a shared term."""

import torch
from torch import Tensor, nn


class Prototypes(nn.Module):
    """logitₖ = −‖f − pₖ‖² / D, with one learned point pₖ a class (Yang et al. 2018)."""

    def __init__(self, width: int, classes: int, spread: float = 1) -> None:
        super().__init__()
        self.points = nn.Parameter(spread * torch.randn(classes, width))

    @property
    def weight(self) -> Tensor:
        return self.points * (2 / self.points.shape[1])

    def distances(self, features: Tensor) -> Tensor:
        offsets = features[:, None] - self.points
        return (offsets * offsets).mean(2)

    def forward(self, features: Tensor) -> Tensor:
        return -self.distances(features)


class ReciprocalPoints(Prototypes):
    """logitₖ = ‖f − pₖ‖² / D − f · pₖ: pₖ stands for all that class k is not (Chen et al. 2021)."""

    def __init__(self, width: int, classes: int) -> None:
        super().__init__(width, classes, spread=0.1)

    @property
    def weight(self) -> Tensor:
        return -super().weight - self.points

    def forward(self, features: Tensor) -> Tensor:
        return self.distances(features) - features @ self.points.T


HEADS: dict[str, type[nn.Linear | Prototypes]] = {
    "linear": nn.Linear,
    "prototype": Prototypes,
    "reciprocal": ReciprocalPoints,
}
