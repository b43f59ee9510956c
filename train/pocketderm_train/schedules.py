"""Optimisers, and how their learning rates fall."""

import functools
import math
from collections.abc import Callable

import torch

_WARM_UP = 0.1
_STEPS_AT = (0.3, 0.5)  # epochs 150 and 250 of 500

OPTIMISERS: dict[str, Callable[..., torch.optim.Optimizer]] = {
    "adamw": functools.partial(torch.optim.AdamW, fused=True),
    "adam": functools.partial(torch.optim.Adam, fused=True),
    "radam": torch.optim.RAdam,
    "sgd": functools.partial(torch.optim.SGD, momentum=0.9),
}


def _cosine(done: float) -> float:
    """A linear rise over the first tenth, then half a cosine down to 0."""
    if done < _WARM_UP:
        return done / _WARM_UP
    return (1 + math.cos(math.pi * (done - _WARM_UP) / (1 - _WARM_UP))) / 2


_DECAYS: dict[str, Callable[[float], float]] = {
    "cosine": _cosine,
    "exponential": lambda done: 0.1**done,
    "steps": lambda done: 0.1 ** sum(done > share for share in _STEPS_AT),
    "none": lambda done: 1,
}


def rate_factor(decay: str, step: int, steps: int) -> float:
    """What the learning rate is multiplied by at `step`, counted from 0."""
    return _DECAYS[decay]((step + 0.5) / steps)
