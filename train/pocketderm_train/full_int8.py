"""Full int8: activations are rounded too. That changes the function, so all is fitted again."""

import copy
import dataclasses
import math
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from pocketderm_train import loop
from pocketderm_train.batches import Batch, Batches
from pocketderm_train.calibrated import CalibratedStudent, identify
from pocketderm_train.calibration import calibrate
from pocketderm_train.classes import balancing_weights
from pocketderm_train.dataset import Dataset
from pocketderm_train.int8_graph import settle_weights, to_int8_backbone
from pocketderm_train.photos import prepare_photos
from pocketderm_train.progress import say
from pocketderm_train.recipe import Recipe, Schedule
from pocketderm_train.student import Seen, Student

_MAX_STEPS = 300
_MAX_EPOCHS = 10
_BATCH = 32
_LEARNING_RATE = 2e-4  # of each channel's largest weight
_RANGE_BATCHES = 2


class _Imitation(nn.Module):
    """Squared error against the float student on the same view, relative to its own spread."""

    def __init__(self, original: Student) -> None:
        super().__init__()
        self._see = original.forward  # not a submodule, so that it stays in evaluation mode

    def forward(self, seen: Seen, batch: Batch) -> dict[str, Tensor]:
        with torch.no_grad():
            wanted = self._see(batch.image)
        return {
            name: F.mse_loss(got, target) / target.var(0).mean().clamp_min(1e-8)
            for name, got, target in zip(Seen._fields, seen, wanted, strict=True)
        }


def to_full_int8(
    original: CalibratedStudent, dataset: Dataset, recipe: Recipe, folder: Path
) -> CalibratedStudent:
    """Put the backbone on int8 grids, fine-tune it through them, and calibrate it on `val`.

    The head, the scorer and the decision stay in float32. `folder` is for caches.
    """
    if any(isinstance(part, nn.Hardswish) for part in original.decision.modules()):
        say("This student has hard-swish, which rarely survives int8: see `--recipe accelerator`")
    photos = prepare_photos(dataset, None, original.description.input_size, recipe.seed, folder)
    samples = photos.dataset.split("train")
    schedule = Schedule(epochs=1, batch_size=_BATCH, learning_rate=_LEARNING_RATE)
    batches = Batches(
        recipe.model_copy(update={"schedule": schedule}),
        photos.for_cropping(folder).pixels,
        photos.classes.condition_indices(samples),
        balancing_weights(samples, recipe.schedule.balance),
        per_epoch=min(_MAX_STEPS, math.ceil(_MAX_EPOCHS * len(samples) / _BATCH)),
    )
    decision = copy.deepcopy(original.decision)
    student = decision.student
    with torch.random.fork_rng(devices=[]):
        loop.seed(recipe.seed)
        sample = torch.cat([batches.draw().image for _ in range(_RANGE_BATCHES)])
        student.backbone = to_int8_backbone(student.backbone, sample).requires_grad_()
        imitation = _Imitation(original.decision.student)
        loop.fit(student, imitation, batches, folder / "int8.pt", "Fine-tuning for int8")
    settle_weights(student)
    decision.eval().requires_grad_(False)
    thin = calibrate(decision, photos, recipe.calibration)
    description = dataclasses.replace(
        original.description,
        precision="int8",
        model_id=identify(decision),
        labels_without_guarantee=thin,
    )
    return CalibratedStudent(decision, description)
