"""Frozen teachers with a fitted head. Each sees each photo once; the student replays that."""

import hashlib
import io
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
    folders: Sequence[Path]
    """Per teacher, where `_look` wrote."""
    names: Sequence[str]
    """Each photo's file in those folders."""
    map_centre: Tensor
    """[D, 1, 1]: what all cells have in common, which teaches nothing."""
    map_spread: Tensor
    """[D, 1, 1]. Dividing by it keeps one teacher, or one channel, from drowning the rest."""

    def feature_map(self, index: int) -> Tensor:
        maps = [np.load(folder / self.names[index])["map"] for folder in self.folders]
        return (torch.from_numpy(np.concatenate(maps)).float() - self.map_centre) / self.map_spread


def consult(recipe: Recipe, course: Course, shelf: Path, machine: Machine) -> Lessons:
    """Show each frozen teacher the photos that `shelf` has no record of, and fit its head.

    A record is named after its photo's pixels, so it serves any split or set with that photo.
    """
    rows = range(len(course.pixels))
    names = [f"{hashlib.sha256(course.pixels[row].data).hexdigest()[:32]}.npy" for row in rows]
    folders = [
        place_on(shelf, teacher.network, teacher.model_dump(exclude={"probe_c"}))
        for teacher in recipe.teachers
    ]
    for teacher, folder in zip(recipe.teachers, folders, strict=True):
        unseen = machine.once(lambda: _unseen(folder, names))  # noqa: B023
        if share := unseen[machine.rank :: machine.processes]:
            _look(teacher, course.pixels, share, machine)
        machine.wait()
    return machine.once(lambda: _lessons(recipe, course, folders, names))


def _unseen(folder: Path, names: Sequence[str]) -> list[tuple[int, Path]]:
    rows = {folder / name: row for row, name in enumerate(names)}
    unseen = [(row, file) for file, row in rows.items() if not file.exists()]
    if len(unseen) < len(rows):
        say(f"Reusing the teacher {folder} for {len(rows) - len(unseen):,} photos")
    return unseen


@torch.inference_mode()
def _look(
    teacher: TeacherRecipe, pixels: Rows, unseen: Sequence[tuple[int, Path]], machine: Machine
) -> None:
    """Write one record a photo: the network's summary beside its mean cell, and its map."""
    side = teacher.input_size
    seed(0, Stream.WEIGHTS)  # for one that is not pretrained
    backbone = Backbone(teacher.network, side, pretrained=teacher.pretrained)
    backbone.eval().to(machine.device).to(memory_format=torch.channels_last)
    starts = range(0, len(unseen), _BATCH)
    for start in track(starts, len(starts), f"Teacher {teacher.network}"):
        rows, files = zip(*unseen[start : start + _BATCH], strict=True)
        image = to_image(pixels.stack(rows)).permute(0, 3, 1, 2)
        image = F.interpolate(image, side, mode="bilinear", antialias=True)
        unpooled = backbone.unpooled(image.permute(0, 2, 3, 1).to(machine.device))
        grid = F.adaptive_avg_pool2d(backbone.as_map(unpooled).cpu(), MAP_SIZE)
        pooled = torch.cat([backbone.summary(unpooled).cpu(), grid.mean((2, 3))], 1)
        layout = [("pooled", "f4", tuple(pooled.shape[1:])), ("map", "f2", tuple(grid.shape[1:]))]
        records = np.empty(len(image), layout)
        records["pooled"], records["map"] = pooled.numpy(), grid.clamp(-6e4, 6e4).numpy()
        for record, file in zip(records, files, strict=True):
            data = io.BytesIO()  # NumPy's own writer doesn't name a full disk
            np.save(data, record)
            with shelving(file) as draft:
                draft.write_bytes(data.getbuffer())


def _lessons(
    recipe: Recipe, course: Course, folders: Sequence[Path], names: Sequence[str]
) -> Lessons:
    known = len(course.conditions)
    weights = balancing_weights(course.labels, recipe.schedule.balance)
    logits, features, centres, spreads = [], [], [], []
    for teacher, folder in zip(recipe.teachers, folders, strict=True):
        first = np.load(folder / names[0])
        pooled = torch.empty(len(names), len(first["pooled"]))
        for row, name in enumerate(names):
            pooled[row] = torch.from_numpy(np.load(folder / name)["pooled"])
        centre, spread = pooled[:known].mean(0), pooled[:known].std(0).clamp_min(1e-6)
        unit = F.normalize((pooled - centre) / spread)
        logits.append(_probe(unit[:known], course.conditions, weights, teacher.probe_c))
        features.append(unit)
        centres.append(centre[-len(first["map"]) :, None, None])
        spreads.append(spread[-len(first["map"]) :, None, None])
    return Lessons(
        torch.stack(logits).mean(0),
        torch.cat(features, 1),
        folders,
        names,
        torch.cat(centres),
        torch.cat(spreads),
    )


def _probe(features: Tensor, conditions: Tensor, weights: Tensor, c: float) -> Tensor:
    """Logits from a logistic regression on the same rows."""
    probe = LogisticRegression(C=c, max_iter=1000)
    probe.fit(features.numpy(), conditions.numpy(), weights.numpy())
    return torch.from_numpy(probe.predict_log_proba(features.numpy())).float().clamp_min(-50)
