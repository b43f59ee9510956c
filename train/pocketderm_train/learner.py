"""One step of gradient descent, for the student and for whatever trains against it."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

from pocketderm_train.batches import Batch
from pocketderm_train.errors import RecipeError
from pocketderm_train.machine import Machine
from pocketderm_train.objective import Objective
from pocketderm_train.recipe import Schedule
from pocketderm_train.schedules import OPTIMISERS


class Learner:
    """The student and any rivals, each with its own optimiser."""

    def __init__(
        self, student: nn.Module, objective: Objective, schedule: Schedule, machine: Machine
    ) -> None:
        self._student, self._objective, self._machine = student, objective, machine
        self._modules = nn.ModuleList([student, objective]).to(machine.device)
        self._modules.to(memory_format=torch.channels_last)
        self._rivals = objective.rivals()
        theirs = {weight for rival in self._rivals for weight in rival.parameters()}

        def optimiser(weights: Iterable[Tensor], rate: float) -> torch.optim.Optimizer:
            free = [weight for weight in weights if weight.requires_grad]
            return OPTIMISERS[schedule.optimiser](free, rate, weight_decay=schedule.weight_decay)

        ours = (weight for weight in self._modules.parameters() if weight not in theirs)
        self._optimisers = [
            optimiser(ours, schedule.learning_rate),
            *(optimiser(rival.parameters(), schedule.rival_rate) for rival in self._rivals),
        ]
        self._scaler = torch.amp.GradScaler(
            machine.device.type, enabled=machine.half is torch.float16
        )

    def step(self, batch: Batch, rate_factor: float) -> dict[str, float]:
        """One step for the student, then one for each rival. Gives every loss term."""
        self._modules.train()
        with self._machine.autocast():
            seen = self._student(self._objective.disturb(batch))
            terms = self._objective(seen, batch)
        self._descend(self._optimisers[0], torch.stack(list(terms.values())).sum(), rate_factor)
        for rival, optimiser in zip(self._rivals, self._optimisers[1:], strict=True):
            with self._machine.autocast():
                terms[rival.name] = rival.loss(self._student, seen, batch)
            self._descend(optimiser, terms[rival.name], rate_factor)
        self._scaler.update()

        values = torch.stack(list(terms.values())).detach().float()
        self._machine.average([values])
        if not values.isfinite().all():
            raise RecipeError("training diverged: lower schedule.learning_rate")
        return dict(zip(terms, values.tolist(), strict=True))

    def _descend(self, optimiser: torch.optim.Optimizer, loss: Tensor, rate_factor: float) -> None:
        (group,) = optimiser.param_groups
        group["lr"] = optimiser.defaults["lr"] * rate_factor
        optimiser.zero_grad()
        self._scaler.scale(loss).backward(inputs=group["params"])
        self._machine.average([w.grad for w in group["params"] if w.grad is not None])
        self._scaler.step(optimiser)

    def state(self) -> list[dict[str, Any]]:
        optimisers = [optimiser.state_dict() for optimiser in self._optimisers]
        return [self._modules.state_dict(), self._scaler.state_dict(), *optimisers]

    def restore(self, state: list[dict[str, Any]]) -> None:
        modules, scaler, *optimisers = state
        self._modules.load_state_dict(modules)
        if scaler:  # empty if it was saved without float16
            self._scaler.load_state_dict(scaler)
        for optimiser, saved in zip(self._optimisers, optimisers, strict=True):
            optimiser.load_state_dict(saved)
