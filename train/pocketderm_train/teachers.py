"""Frozen teachers with a fitted head. Each sees each photo once; the student replays that."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from torch import Tensor

from pocketderm.photo import Pixels
from pocketderm_train.networks import Backbone, to_image
from pocketderm_train.progress import track
from pocketderm_train.recipe import TeacherRecipe
from pocketderm_train.staging import staged

MAP_SIZE = 8

_BATCH = 8


@dataclass(frozen=True)
class Lessons:
    """The ensemble's view of every training photo and outlier."""

    logits: Tensor
    """[photos, conditions], the mean over teachers."""
    features: Tensor
    """[photos, D], all teachers side by side."""
    maps: Sequence[NDArray[np.float16]]
    """Per teacher, [photos, D, 8, 8], mapped from disk."""
    map_centre: Tensor
    """[D, 1, 1]: what all cells have in common, which teaches nothing."""

    def feature_map(self, index: int) -> Tensor:
        joined = np.concatenate([maps[index] for maps in self.maps])
        return torch.from_numpy(joined).float() - self.map_centre


def consult(
    teachers: Sequence[TeacherRecipe],
    pixels: Pixels,
    conditions: Tensor,
    weights: Tensor,
    folder: Path,
) -> Lessons:
    """Run each teacher on `pixels`, and fit its head on the first, labelled, photos.

    What a teacher saw is kept in `folder`, for a resumed run.
    """
    known = len(conditions)
    logits, features, maps, centres = [], [], [], []
    for number, teacher in enumerate(teachers):
        file = folder / f"teacher-{number}.npy"
        if not file.exists():
            _look(teacher, pixels, file)
        seen = np.load(file, mmap_mode="r")
        pooled = torch.from_numpy(seen["pooled"].astype(np.float32))
        spread = pooled[:known].std(0).clamp_min(1e-6)
        unit = F.normalize((pooled - pooled[:known].mean(0)) / spread)
        logits.append(_probe(unit, conditions, weights, teacher.probe_c))
        features.append(unit)
        maps.append(seen["map"])
        centres.append(pooled[:known, -seen["map"].shape[1] :].mean(0))
    return Lessons(
        torch.stack(logits).mean(0), torch.cat(features, 1), maps, torch.cat(centres)[:, None, None]
    )


@torch.inference_mode()
def _look(teacher: TeacherRecipe, pixels: Pixels, file: Path) -> None:
    """Write one record a photo: the network's summary beside its mean cell, and its map."""
    side = teacher.input_size
    backbone = Backbone(teacher.network, side, pretrained=teacher.pretrained).eval()
    starts = range(0, len(pixels), _BATCH)
    with staged(file) as draft, draft.open("wb") as stream:
        for start in track(starts, len(starts), f"Teacher {teacher.network}"):
            image = to_image(torch.tensor(pixels[start : start + _BATCH]))
            image = F.interpolate(image.permute(0, 3, 1, 2), side, mode="bilinear", antialias=True)
            unpooled = backbone.unpooled(image.permute(0, 2, 3, 1))
            grid = F.adaptive_avg_pool2d(backbone.as_map(unpooled), MAP_SIZE)
            summary = backbone.network.forward_head(unpooled, pre_logits=True)
            pooled = torch.cat([summary, grid.mean((2, 3))], 1)
            layout = [
                ("pooled", "f4", tuple(pooled.shape[1:])),
                ("map", "f2", tuple(grid.shape[1:])),
            ]
            records = np.empty(len(image), layout)
            records["pooled"], records["map"] = pooled.numpy(), grid.numpy()
            if start == 0:
                header = np.lib.format.header_data_from_array_1_0(records)
                np.lib.format.write_array_header_1_0(stream, header | {"shape": (len(pixels),)})
            stream.write(records.tobytes())


def _probe(features: Tensor, conditions: Tensor, weights: Tensor, c: float) -> Tensor:
    """Logits for every row, from a logistic regression on the labelled ones."""
    probe = LogisticRegression(C=c, max_iter=1000)
    probe.fit(features[: len(conditions)].numpy(), conditions.numpy(), weights.numpy())
    return torch.from_numpy(probe.predict_log_proba(features.numpy())).float().clamp_min(-50)
