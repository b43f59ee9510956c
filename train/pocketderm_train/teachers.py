"""Frozen teachers with a fitted head. Each sees each photo once; the student replays that."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from sklearn.linear_model import LogisticRegression
from torch import Tensor

from pocketderm_train.classes import balancing_weights
from pocketderm_train.course import Course, Rows
from pocketderm_train.machine import Machine
from pocketderm_train.networks import Backbone, to_image
from pocketderm_train.progress import say, track
from pocketderm_train.recipe import Recipe, TeacherRecipe
from pocketderm_train.seeding import Stream, seed
from pocketderm_train.shelf import place_on, shelving

MAP_SIZE = 8

_BATCH = 8


@dataclass(frozen=True)
class Lessons:
    """The ensemble's view of every training photo and outlier."""

    logits: Tensor
    """[labelled photos, conditions], the mean over teachers."""
    features: Tensor
    """[photos, D], all teachers side by side."""
    records: Sequence[Rows]
    """Per teacher, what `_look` wrote."""
    map_centre: Tensor
    """[D, 1, 1]: what all cells have in common, which teaches nothing."""

    def feature_map(self, index: int) -> Tensor:
        joined = np.concatenate([records[index]["map"] for records in self.records])
        return torch.from_numpy(joined).float() - self.map_centre


def consult(recipe: Recipe, course: Course, shelf: Path, machine: Machine) -> Lessons:
    """Run each frozen teacher on the photos, unless `shelf` has what it saw, and fit its head."""
    known = len(course.conditions)
    weights = balancing_weights(course.labels, recipe.schedule.balance)
    logits, features, records, centres = [], [], [], []
    for teacher in recipe.teachers:
        photos = f"{course.digest} {course.pixels.shape}"
        file = place_on(shelf, teacher.network, teacher, photos, ".npy")
        if file.exists():
            say(f"Reusing the teacher {file}")
        else:
            _look(teacher, course.pixels, file, machine)
        seen = Rows.of(np.load(file, mmap_mode="r"))
        pooled = torch.empty(len(seen), len(seen[0]["pooled"]))
        for row in range(len(seen)):
            pooled[row] = torch.from_numpy(seen[row]["pooled"])
        spread = pooled[:known].std(0).clamp_min(1e-6)
        unit = F.normalize((pooled - pooled[:known].mean(0)) / spread)
        logits.append(_probe(unit[:known], course.conditions, weights, teacher.probe_c))
        features.append(unit)
        records.append(seen)
        centres.append(pooled[:known, -len(seen[0]["map"]) :].mean(0))
    centre = torch.cat(centres)[:, None, None]
    return Lessons(torch.stack(logits).mean(0), torch.cat(features, 1), records, centre)


@torch.inference_mode()
def _look(teacher: TeacherRecipe, pixels: Rows, file: Path, machine: Machine) -> None:
    """Write one record a photo: the network's summary beside its mean cell, and its map."""
    side = teacher.input_size
    seed(0, Stream.WEIGHTS)  # for one that is not pretrained
    backbone = Backbone(teacher.network, side, pretrained=teacher.pretrained)
    backbone.eval().to(machine.device)
    starts = range(0, len(pixels), _BATCH)
    with shelving(file) as draft, draft.open("wb") as stream:
        for start in track(starts, len(starts), f"Teacher {teacher.network}"):
            image = to_image(pixels.stack(range(len(pixels))[start : start + _BATCH]))
            image = F.interpolate(image.permute(0, 3, 1, 2), side, mode="bilinear", antialias=True)
            unpooled = backbone.unpooled(image.permute(0, 2, 3, 1).to(machine.device))
            grid = F.adaptive_avg_pool2d(backbone.as_map(unpooled).cpu(), MAP_SIZE)
            summary = backbone.summary(unpooled)
            pooled = torch.cat([summary.cpu(), grid.mean((2, 3))], 1)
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
    """Logits from a logistic regression on the same rows."""
    probe = LogisticRegression(C=c, max_iter=1000)
    probe.fit(features.numpy(), conditions.numpy(), weights.numpy())
    return torch.from_numpy(probe.predict_log_proba(features.numpy())).float().clamp_min(-50)
