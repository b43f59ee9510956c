"""The terms of the training loss. A recipe weights them; the loop only adds them up.

A new method is a module here, its name in `TERMS`, and its weight in `recipe.Loss`.
"""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from pocketderm_train.batches import Batch
from pocketderm_train.recipe import Loss
from pocketderm_train.student import Seen


@dataclass(frozen=True)
class Setting:
    """What a term may need to know when it is built."""

    loss: Loss
    student_width: int
    example: Batch
    membership: Tensor  # [conditions, labels]


class Term(nn.Module):
    """Maps (what the student saw, the batch) to a scalar. Its weights, if any, train too."""

    def __init__(self, setting: Setting) -> None:
        super().__init__()
        self.setting = setting


class Labels(Term):
    """Cross-entropy with the true condition."""

    def forward(self, seen: Seen, batch: Batch) -> Tensor:
        return F.cross_entropy(seen.logits[: len(batch.conditions)], batch.conditions)


class TeacherLogits(Term):
    """T² · KL(softmax(teacher / T) ‖ softmax(student / T)) (Hinton et al. 2015)."""

    def forward(self, seen: Seen, batch: Batch) -> Tensor:
        temperature = self.setting.loss.temperature
        student = (seen.logits[: len(batch.conditions)] / temperature).log_softmax(1)
        teacher = (_given(batch.teacher_logits) / temperature).softmax(1)
        return F.kl_div(student, teacher, reduction="batchmean") * temperature**2


class TeacherFeatures(Term):
    """1 − cos(W · student features, teacher features), with W learned (after Romero et al. 2015).

    It keeps what the labels alone would let the student forget, which the novelty score needs.
    """

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        width = _given(setting.example.teacher_features).shape[1]
        self.projection = nn.Linear(setting.student_width, width)

    def forward(self, seen: Seen, batch: Batch) -> Tensor:
        return _cosine_distance(self.projection(seen.features), _given(batch.teacher_features))


class TeacherMap(Term):
    """The same distance, cell by cell, to the part of the teacher's map that the crop shows."""

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        width = _given(setting.example.teacher_map).shape[1]
        self.projection = nn.Conv2d(setting.student_width, width, 1)

    def forward(self, seen: Seen, batch: Batch) -> Tensor:
        return _cosine_distance(self.projection(seen.feature_map), _given(batch.teacher_map))


class Outliers(Term):
    """Cross-entropy of outliers' label probabilities with the uniform (Hendrycks et al. 2019)."""

    def forward(self, seen: Seen, batch: Batch) -> Tensor:
        logits = seen.logits[len(batch.conditions) :]
        if not len(logits):
            return logits.sum()
        by_label = logits.log_softmax(1)[:, :, None] + self.setting.membership.log()
        return -torch.logsumexp(by_label, 1).mean()


TERMS: dict[str, type[Term]] = {
    "labels": Labels,
    "teacher_logits": TeacherLogits,
    "teacher_features": TeacherFeatures,
    "teacher_map": TeacherMap,
    "outliers": Outliers,
}


class Objective(nn.Module):
    """The terms that a recipe gives a weight."""

    def __init__(self, setting: Setting) -> None:
        super().__init__()
        self.weights = {name: weight for name in TERMS if (weight := getattr(setting.loss, name))}
        self.terms = nn.ModuleDict({name: TERMS[name](setting) for name in self.weights})

    def forward(self, seen: Seen, batch: Batch) -> dict[str, Tensor]:
        return {name: self.weights[name] * term(seen, batch) for name, term in self.terms.items()}


def _cosine_distance(student: Tensor, teacher: Tensor) -> Tensor:
    return (1 - F.cosine_similarity(student, teacher)).mean()


def _given(target: Tensor | None) -> Tensor:
    assert target is not None, "a valid recipe with a teacher's term has a teacher"
    return target
