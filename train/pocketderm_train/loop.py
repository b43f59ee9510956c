"""The one training loop. What differs between recipes is in the batches and the objective."""

import copy
import io
from collections import defaultdict
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader

from pocketderm_train.batches import Batches
from pocketderm_train.learner import Learner
from pocketderm_train.machine import Machine
from pocketderm_train.objective import Objective
from pocketderm_train.progress import say, track
from pocketderm_train.recipe import Schedule
from pocketderm_train.schedules import rate_factor
from pocketderm_train.seeding import Stream, seed
from pocketderm_train.staging import staged
from pocketderm_train.validation import validate

History = list[dict[str, float]]
"""Each epoch's mean of each weighted loss term, and its figures on `val`."""


def fit(
    student: nn.Module,
    objective: Objective,
    batches: Batches,
    machine: Machine,
    checkpoint: Path,
    doing: str,
) -> History:
    """Train `student` in place, and leave it on the CPU.

    After an interruption, the same call ends at the same weights.
    """
    recipe, schedule = batches.recipe, batches.recipe.schedule
    learner = Learner(student, objective, schedule, machine)
    history: History = []
    best: dict[str, Tensor] = {}
    if checkpoint.exists():
        saved = torch.load(checkpoint, "cpu", weights_only=True)
        learner.restore(saved["learner"])
        history, best = saved["history"], saved["best"]

    steps = schedule.epochs * batches.per_epoch
    remaining = range(len(history) * batches.per_epoch, steps)
    if _out_of_patience(history, schedule):
        remaining = range(0)
    loader = DataLoader(batches, None, sampler=remaining, num_workers=machine.workers)
    means: dict[str, float] = defaultdict(float)
    for step, batch in track(zip(remaining, loader, strict=True), len(remaining), doing):
        seed(recipe.seed, Stream.STEP, step)
        batch = objective.teach(batch.to(machine.device), len(history) + 1, machine)
        seed(recipe.seed, Stream.STEP, step, 1 + machine.rank)
        for name, term in learner.step(batch, rate_factor(schedule.decay, step, steps)).items():
            means[name] += term / batches.per_epoch
        if (step + 1) % batches.per_epoch:
            continue

        on_val = machine.once(lambda: validate(student, batches.course, machine))
        history.append({**means, **on_val})
        means.clear()
        if schedule.patience and _epochs_since_best(history) == 0:
            best = copy.deepcopy(student.state_dict())
        state = {"learner": learner.state(), "history": history, "best": best}
        machine.once(lambda: _save(state, checkpoint))  # noqa: B023
        if _out_of_patience(history, schedule):
            say(f"Stopped after epoch {len(history)}, since the loss on val no longer falls")
            break
    if best:
        student.load_state_dict(best)
    student.eval().cpu()
    return history


def _epochs_since_best(history: History) -> int:
    losses = [epoch["val_loss"] for epoch in history]
    return len(losses) - 1 - losses.index(min(losses))


def _out_of_patience(history: History, schedule: Schedule) -> bool:
    return bool(history) and 0 < schedule.patience <= _epochs_since_best(history)


def _save(state: dict[str, Any], checkpoint: Path) -> None:
    """Through memory: torch's own writer hides a full disk behind a RuntimeError."""
    data = io.BytesIO()
    torch.save(state, data)
    with staged(checkpoint) as draft:
        draft.write_bytes(data.getbuffer())
