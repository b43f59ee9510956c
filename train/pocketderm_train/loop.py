"""The one training loop. What differs between recipes is in the batches and the objective."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from torch import nn

from pocketderm_train.batches import Batches
from pocketderm_train.errors import RecipeError
from pocketderm_train.progress import track
from pocketderm_train.staging import staged

History = list[dict[str, float]]
"""Each epoch's mean of each weighted loss term."""

_WARM_UP = 0.1


def fit(
    student: nn.Module, objective: nn.Module, batches: Batches, checkpoint: Path, doing: str
) -> History:
    """Train `student` in place. After an interruption, the same call ends at the same weights.

    `objective` maps (the student's output, the batch) to named loss terms.
    """
    schedule = batches.recipe.schedule
    learner = nn.ModuleList([student, objective]).train()
    learner.to(memory_format=torch.channels_last)
    weights = [weight for weight in learner.parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(weights, weight_decay=schedule.weight_decay)
    steps = schedule.epochs * batches.per_epoch

    history: History = []
    if checkpoint.exists():
        saved = torch.load(checkpoint, weights_only=True)
        learner.load_state_dict(saved["learner"])
        optimiser.load_state_dict(saved["optimiser"])
        history = saved["history"]

    means: dict[str, float] = defaultdict(float)
    remaining = range(len(history) * batches.per_epoch, steps)
    for step in track(remaining, len(remaining), doing):
        seed(batches.recipe.seed, step)
        batch = batches.draw()
        terms = objective(student(batch.image), batch)
        loss = torch.stack(list(terms.values())).sum()
        if not loss.isfinite():
            raise RecipeError("training diverged: lower schedule.learning_rate")
        optimiser.zero_grad()
        loss.backward()
        optimiser.param_groups[0]["lr"] = schedule.learning_rate * rate_factor(step, steps)
        optimiser.step()

        for name, term in terms.items():
            means[name] += term.item() / batches.per_epoch
        if (step + 1) % batches.per_epoch == 0:
            history.append(dict(means))
            means.clear()
            state = {"learner": learner.state_dict(), "optimiser": optimiser.state_dict()}
            with staged(checkpoint) as draft, draft.open("wb") as file:
                torch.save(state | {"history": history}, file)
    learner.eval()
    return history


def rate_factor(step: int, steps: int) -> float:
    """A linear rise over the first tenth of the steps, then half a cosine down to 0."""
    done = (step + 0.5) / steps
    if done < _WARM_UP:
        return done / _WARM_UP
    return float(1 + np.cos(np.pi * (done - _WARM_UP) / (1 - _WARM_UP))) / 2


def seed(*keys: int) -> None:
    """Seed torch's global generator, so that what follows depends on `keys` alone."""
    torch.manual_seed(int(np.random.SeedSequence([len(keys), *keys]).generate_state(1)[0]))
