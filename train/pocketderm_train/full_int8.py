"""Full int8: activations are rounded too. That changes the function, so all is fitted again."""

import copy
import dataclasses
import functools
import math
from collections.abc import Callable
from pathlib import Path
from typing import cast

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from pocketderm_train import loop
from pocketderm_train.batches import Batch, Batches
from pocketderm_train.calibrated import CalibratedStudent, identify
from pocketderm_train.calibration import calibrate
from pocketderm_train.course import course_of, photos_for
from pocketderm_train.dataset import Dataset
from pocketderm_train.errors import RecipeError
from pocketderm_train.int8_graph import settle_weights, to_int8_backbone
from pocketderm_train.machine import claim_machine
from pocketderm_train.objective import Objective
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

    def __init__(self, see: Callable[[Tensor], Seen], part: str) -> None:
        super().__init__()
        self._see, self._part = see, part

    def forward(self, seen: Seen, batch: Batch) -> Tensor:
        target: Tensor = getattr(self._see(batch.image), self._part)
        return F.mse_loss(getattr(seen, self._part), target) / target.var(0).mean().clamp_min(1e-8)


def to_full_int8(
    original: CalibratedStudent, dataset: Dataset, recipe: Recipe, folder: Path
) -> CalibratedStudent:
    """Put the backbone on int8 grids, fine-tune it through them, and calibrate it on `val`.

    The head, the scorer and the decision stay in float32. `folder` is for caches.
    """
    if original.decision.student.hidden:
        raise RecipeError("full int8 takes no ensemble or student.hidden: use --recipe accelerator")
    if any(isinstance(part, nn.Hardswish) for part in original.decision.modules()):
        say("This student has hard-swish, which rarely survives int8: see `--recipe accelerator`")
    photos = photos_for(recipe, dataset, None, folder)
    course = course_of(recipe, photos, folder)
    schedule = Schedule(
        epochs=1, batch_size=_BATCH, learning_rate=_LEARNING_RATE, balance=recipe.schedule.balance
    )
    steps = min(_MAX_STEPS, math.ceil(_MAX_EPOCHS * len(course.conditions) / _BATCH))
    decision = copy.deepcopy(original.decision)
    student = cast(Student, decision.student)
    with claim_machine("cpu") as machine:
        recipe = recipe.model_copy(update={"schedule": schedule, "mixup": None})
        batches = Batches(recipe, course, machine, per_epoch=steps)
        sample = torch.cat([batches[step].image for step in range(min(steps, _RANGE_BATCHES))])
        student.backbone = to_int8_backbone(student.backbone, sample).requires_grad_()
        see = functools.lru_cache(1)(torch.no_grad()(original.decision.student.forward))
        objective = Objective({name: (1, _Imitation(see, name)) for name in Seen._fields})
        loop.fit(student, objective, batches, machine, folder / "int8", "Fine-tuning for int8")
    settle_weights(student)
    decision.eval().requires_grad_(False)
    thin = calibrate(decision, photos, recipe.calibration)
    description = dataclasses.replace(
        original.description,
        precision="int8",
        model_id=identify(decision),
        labels_without_guarantee=thin,
    )
    return CalibratedStudent(decision, description, original.blueprint)
