"""The small network that ships."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from pocketderm_train.networks import Backbone


class Seen(NamedTuple):
    """What the student makes of a batch."""

    feature_map: Tensor  # [B, D, H, H]
    features: Tensor  # [B, D]
    logits: Tensor  # [B, conditions]


class Student(nn.Module):
    """Backbone, mean over the map, one linear layer.

    A network's own hidden layer after the pooling is dropped. Each logit is then exactly the mean
    of its cells' evidence, which gives a heat map without gradients (CAM, Zhou et al. 2016).
    """

    def __init__(
        self,
        network: str,
        input_size: int,
        conditions: int,
        *,
        pretrained: bool,
        dropout: float = 0,
    ) -> None:
        super().__init__()
        self.backbone = Backbone(network, input_size, pretrained=pretrained).eval()
        with torch.enable_grad():
            feature_map = self.backbone(torch.zeros(1, input_size, input_size, 3))
            _drop_unused(self.backbone.network, feature_map)
        _, self.width, self.map_size, _ = feature_map.shape
        self.dropout = nn.Dropout(dropout)
        self.head = nn.Linear(self.width, conditions)

    def forward(self, image: Tensor) -> Seen:
        feature_map = self.backbone(image)
        features = feature_map.mean((2, 3))
        return Seen(feature_map, features, self.head(self.dropout(features)))


def _drop_unused(network: nn.Module, output: Tensor) -> None:
    """Remove the parts whose weights have no say in `output`."""
    output.sum().backward()
    for name, part in network.named_children():
        gradients = [weight.grad for weight in part.parameters()]
        if gradients and all(gradient is None for gradient in gradients):
            network.set_submodule(name, nn.Identity())
    network.zero_grad()
