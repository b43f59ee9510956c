"""timm's networks and AlexNet by name, for students and teachers."""

import difflib
import functools
import math
from typing import Any

import timm
import torch
from timm.models import PretrainedCfg
from torch import Tensor, nn

from pocketderm_train import alexnet
from pocketderm_train.errors import RecipeError


@functools.cache
def _known_names() -> set[str]:
    return {*timm.list_models(), *timm.list_pretrained(), alexnet.NAME}


def check_network_name(name: str) -> str:
    """Accept timm's own names only: a hub or folder prefix would let a file pick what is loaded."""
    known = _known_names()
    if name not in known:
        nearest = ", ".join(difflib.get_close_matches(name[:100], known, n=3, cutoff=0.3))
        raise ValueError(f"timm has no network '{name}'; the nearest are {nearest}")
    return name


def config_of(name: str) -> PretrainedCfg:
    if name == alexnet.NAME:
        return PretrainedCfg(url=alexnet.WEIGHTS.url)
    return timm.get_pretrained_cfg(name) or PretrainedCfg()


def create_network(name: str, input_size: int, classes: int, *, pretrained: bool) -> nn.Module:
    config = config_of(name)
    sized: dict[str, Any] = {"img_size": input_size} if config.fixed_input_size else {}
    try:
        if name == alexnet.NAME:
            return alexnet.AlexNet(classes, pretrained=pretrained)
        return timm.create_model(name, pretrained, num_classes=classes, **sized)
    except Exception as error:  # the hub client's errors share no base
        source = f"huggingface.co/{config.hf_hub_id}" if config.hf_hub_id else config.url
        task = f"download {source}" if pretrained and source else f"build {name}"
        raise RecipeError(f"can't {task} ({' '.join(str(error).split())})") from error


class Backbone(nn.Module):
    """A network without its classifier, and the normalisation that its weights expect."""

    mean: Tensor  # [3]
    deviation: Tensor  # [3]

    def __init__(self, name: str, input_size: int, *, pretrained: bool) -> None:
        super().__init__()
        config = config_of(name)
        self.network: Any = create_network(name, input_size, 0, pretrained=pretrained)
        self.register_buffer("mean", torch.tensor(config.mean))
        self.register_buffer("deviation", torch.tensor(config.std))

    def forward(self, image: Tensor) -> Tensor:
        """[B, S, S, 3] in 0…1 to the last feature map, [B, D, H, H]."""
        return self.as_map(self.unpooled(image))

    def unpooled(self, image: Tensor) -> Tensor:
        """The last features in the network's own layout: a map, or a row of tokens."""
        features: Tensor = self.network.forward_features(self.normalise(image))
        return features

    def summary(self, unpooled: Tensor) -> Tensor:
        """[B, D]: what the network's own classifier would be given."""
        features: Tensor = self.network.forward_head(unpooled, pre_logits=True)
        return features

    def normalise(self, image: Tensor) -> Tensor:
        # Not `1 / deviation`: Core ML's converter adds 1e-4 to the argument of a reciprocal.
        gain = torch.ones_like(self.deviation) / self.deviation
        return ((image - self.mean) * gain).permute(0, 3, 1, 2)

    def as_map(self, features: Tensor) -> Tensor:
        if features.ndim == 3:
            patches = features[:, getattr(self.network, "num_prefix_tokens", 0) :]
            return torch.unflatten(patches.mT, 2, (math.isqrt(patches.shape[1]), -1))
        if getattr(self.network, "output_fmt", None) == "NHWC":
            return features.permute(0, 3, 1, 2)
        return features


def to_image(pixels: Tensor) -> Tensor:
    """8-bit pixels to 0…1."""
    return pixels.float() * (1 / 255)
