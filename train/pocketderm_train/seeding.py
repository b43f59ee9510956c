"""Randomness that depends on where it is drawn, and not on what was drawn before."""

from enum import IntEnum, auto

import numpy as np
import torch


class Stream(IntEnum):
    WEIGHTS = auto()
    ORDER = auto()
    OUTLIERS = auto()
    PHOTO = auto()
    STEP = auto()


def seed(root: int, stream: Stream, *keys: int) -> None:
    """Seed torch's global generators, so that what follows depends on the arguments alone."""
    value = int(np.random.SeedSequence([root, stream, *keys]).generate_state(1)[0])
    if stream is Stream.STEP:  # only a step draws on an accelerator, and seeding those is slow
        torch.manual_seed(value)
    else:
        torch.default_generator.manual_seed(value)
