"""The network that ships: a small student, or for comparison a whole ensemble."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from pocketderm_train.errors import RecipeError
from pocketderm_train.heads import HEADS
from pocketderm_train.networks import Backbone


class Seen(NamedTuple):
    """What the student makes of a batch."""

    feature_map: Tensor  # [B, map_width, H, H]
    features: Tensor  # [B, width]
    logits: Tensor  # [B, conditions]


class Student(nn.Module):
    """Backbone, mean over the map, head.

    A network's own layers after the pooling are dropped unless `hidden`. Each logit is then the
    mean of its cells' evidence, which gives a heat map without gradients (CAM, Zhou et al. 2016).
    """

    def __init__(
        self,
        network: str,
        input_size: int,
        conditions: int,
        *,
        pretrained: bool,
        trim: int = 0,
        hidden: bool = False,
        head: str = "linear",
        dropout: float = 0,
    ) -> None:
        super().__init__()
        self.hidden = hidden
        self.backbone = Backbone(network, input_size, pretrained=pretrained).eval()
        _trim(self.backbone.network, trim)
        with torch.enable_grad():
            feature_map, features = self._encode(torch.zeros(1, input_size, input_size, 3))
            _drop_unused(self.backbone.network, features)
        _, self.map_width, self.map_size, _ = feature_map.shape
        self.width = features.shape[1]
        self.dropout = nn.Dropout(dropout)
        self.head = HEADS[head](self.width, conditions)

    def forward(self, image: Tensor) -> Seen:
        feature_map, features = self._encode(image)
        return Seen(feature_map, features, self.head(self.dropout(features)))

    def _encode(self, image: Tensor) -> tuple[Tensor, Tensor]:
        unpooled = self.backbone.unpooled(image)
        feature_map = self.backbone.as_map(unpooled)
        summary = self.backbone.summary(unpooled) if self.hidden else feature_map.mean((2, 3))
        return feature_map, summary


class Ensemble(nn.Module):
    """Members' logits averaged, and their features and maps side by side."""

    hidden = True

    def __init__(self, members: Sequence[Student]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)
        self.width = sum(member.width for member in members)
        self.map_width = sum(member.map_width for member in members)
        self.map_size = min(member.map_size for member in members)

    def forward(self, image: Tensor) -> Seen:
        maps, features, logits = zip(*(member(image) for member in self.members), strict=True)
        return Seen(
            torch.cat([F.interpolate(each, self.map_size, mode="bilinear") for each in maps], 1),
            torch.cat(features, 1),
            torch.stack(logits).mean(0),
        )


def _trim(network: nn.Module, count: int) -> None:
    """Remove the last residual blocks. They hold many of the weights, and what follows them still
    gets the features that they would have refined.
    """
    residual = [name for name, part in network.named_modules() if getattr(part, "has_skip", False)]
    if count > len(residual):
        raise RecipeError(f"student.trim: this network has {len(residual)} blocks that can go")
    for name in residual[len(residual) - count :]:
        network.set_submodule(name, nn.Identity())


def _drop_unused(network: nn.Module, output: Tensor) -> None:
    """Remove the parts whose weights have no say in `output`."""
    output.sum().backward()
    for name, part in network.named_children():
        gradients = [weight.grad for weight in part.parameters()]
        if gradients and all(gradient is None for gradient in gradients):
            network.set_submodule(name, nn.Identity())
    network.zero_grad()
