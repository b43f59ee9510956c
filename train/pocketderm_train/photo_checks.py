"""Exposure and focus, measured in the graph."""

from typing import Literal

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from pocketderm.result import GRAPH_PROBLEMS
from pocketderm_train.thresholds import lower_bound_or_worst

Metering = Literal["middle", "whole"]
"""Where brightness is judged. A stored student that names none was calibrated on the whole."""

_GRID = 4  # the picture is judged in 4×4 cells, so a plain or dark background does no harm

# No fitted limit is stricter than these. Without the first, a data set of light skin alone would
# teach the check that dark skin is a dark photo: the Monk scale's darkest tone is at 0.14.
_STRICTEST = {"too_dark": 0.12, "too_bright": 0.2, "blurred": 0.02}

# Each check's part of the retake rate. The rest is left for the smallest side, and as a margin.
_SHARES = {"too_dark": 0.05, "too_bright": 0.25, "blurred": 0.5}


class PhotoChecks(nn.Module):
    """Three qualities, in the order of `GRAPH_PROBLEMS`. One below its limit is a problem."""

    limits: Tensor  # [3]

    def __init__(self, metering: Metering = "middle") -> None:
        super().__init__()
        self.metering = metering
        self.register_buffer("limits", torch.zeros(len(GRAPH_PROBLEMS)))

    def qualities(self, image: Tensor) -> Tensor:
        """[B, S, S, 3] in 0…1 to [B, 3].

        - light: the brightest cell's mean grey level;
        - shade: 1 − the grey level of the middle quarter, with each pixel weighted by its own
          level. Neither a white nor a black backdrop then speaks for the skin;
        - sharpness: the sharpest cell's mean |Laplacian| ÷ light, which a change of exposure or
          of skin tone leaves alone.
        """
        grey = image.mean(3)
        levels = _cell_means(grey)
        light = levels.amax(1, keepdim=True)
        shade = 1 - (_middle_level(grey) if self.metering == "middle" else levels.mean(1, True))
        around = grey[:, :-2, 1:-1] + grey[:, 2:, 1:-1] + grey[:, 1:-1, :-2] + grey[:, 1:-1, 2:]
        detail = _cell_means((around - 4 * grey[:, 1:-1, 1:-1]).abs()).amax(1, keepdim=True)
        return torch.cat([light, shade, detail / (light + 0.01)], 1)

    def fit(self, qualities: Tensor, groups: NDArray[np.str_], retake_rate: float) -> None:
        """Set the limits so that at most `retake_rate` of photos like these fail a check."""
        for index, problem in enumerate(GRAPH_PROBLEMS):
            scores = qualities[:, index].numpy()
            bound = lower_bound_or_worst(scores, groups, retake_rate * _SHARES[problem])
            self.limits[index] = min(bound, _STRICTEST[problem])

    def forward(self, qualities: Tensor) -> Tensor:
        """[B, 3] flags. Bad exposure hides detail too, so it is reported in place of blur."""
        failed = (qualities < self.limits).float()
        exposure, blurred = failed[:, :2], failed[:, 2:]
        return torch.cat([exposure, blurred * (1 - exposure.amax(1, keepdim=True))], 1)


def _middle_level(grey: Tensor) -> Tensor:
    """[B, H, H] to [B, 1]."""
    margin = grey.shape[1] // 4
    middle = grey[:, margin:-margin, margin:-margin].flatten(1)
    return (middle * middle).mean(1, keepdim=True) / (middle.mean(1, keepdim=True) + 1e-3)


def _cell_means(grey: Tensor) -> Tensor:
    """[B, H, H] to [B, 16]."""
    return nn.functional.avg_pool2d(grey[:, None], grey.shape[1] // _GRID).flatten(1)
