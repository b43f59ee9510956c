"""The terms of the training loss. A recipe weights them; the loop only adds them up.

A new method is a module here, its name in `TERMS`, and its weight in `recipe.Loss`.
"""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from pocketderm_train.batches import Batch
from pocketderm_train.classes import label_log_probabilities
from pocketderm_train.heads import ReciprocalPoints
from pocketderm_train.recipe import Loss
from pocketderm_train.rivals import Discriminator
from pocketderm_train.student import Seen, Student


@dataclass(frozen=True)
class Setting:
    """What a term may need to know when it is built."""

    loss: Loss
    student: Student
    example: Batch
    membership: Tensor  # [conditions, labels]


class Term(nn.Module):
    """Maps (what the student saw, the batch) to a scalar. Its weights, if any, train too."""

    def __init__(self, setting: Setting) -> None:
        super().__init__()
        self.setting = setting


class Labels(Term):
    """Cross-entropy with the true condition. For a mixed photo, λ·CE(yᵢ) + (1 − λ)·CE(yⱼ)."""

    def forward(self, seen: Seen, batch: Batch) -> Tensor:
        logits, smoothing = seen.logits[: len(batch.targets)], self.setting.loss.smoothing
        return F.cross_entropy(logits, batch.targets, label_smoothing=smoothing)


class TeacherLogits(Term):
    """T² · KL(softmax(teacher / T) ‖ softmax(student / T)) (Hinton et al. 2015)."""

    def forward(self, seen: Seen, batch: Batch) -> Tensor:
        temperature = self.setting.loss.temperature
        student = (seen.logits[: len(batch.targets)] / temperature).log_softmax(1)
        teacher = (_given(batch.teacher_logits) / temperature).softmax(1)
        return F.kl_div(student, teacher, reduction="batchmean") * temperature**2


class TeacherFeatures(Term):
    """1 − cos(W · student features, teacher features), with W learned (after Romero et al. 2015).

    It keeps what the labels alone would let the student forget, which the novelty score needs.
    """

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        width = _given(setting.example.teacher_features).shape[1]
        self.projection = nn.Linear(setting.student.width, width)

    def forward(self, seen: Seen, batch: Batch) -> Tensor:
        return _cosine_distance(self.projection(seen.features), _given(batch.teacher_features))


class TeacherMap(Term):
    """The same distance, cell by cell, to the part of the teacher's map that the crop shows."""

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        width = _given(setting.example.teacher_map).shape[1]
        self.projection = nn.Conv2d(setting.student.map_width, width, 1)

    def forward(self, seen: Seen, batch: Batch) -> Tensor:
        return _cosine_distance(self.projection(seen.feature_map), _given(batch.teacher_map))


class Adversarial(Term):
    """−log D(student logits): the student's side of the game with a `Discriminator`."""

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.discriminator = Discriminator(len(setting.membership))

    def forward(self, seen: Seen, batch: Batch) -> Tensor:
        return F.softplus(-self.discriminator(seen.logits[: len(batch.targets)])).mean()


class PrototypePull(Term):
    """d_y / 2, with d_y the distance to the true prototype. Mixed as the labels are."""

    def forward(self, seen: Seen, batch: Batch) -> Tensor:
        return (-seen.logits[: len(batch.targets)] * batch.targets).sum(1).mean() / 2


class ReciprocalMargin(Term):
    """max(d_y − R, 0): a photo stays within a learned R of its point (Chen et al. 2021)."""

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.radius = nn.Parameter(torch.zeros(()))

    def forward(self, seen: Seen, batch: Batch) -> Tensor:
        head = self.setting.student.head
        assert isinstance(head, ReciprocalPoints)
        beyond = head.distances(seen.features[: len(batch.targets)]) - self.radius
        return (beyond.relu() * batch.targets).sum(1).mean()


class Outliers(Term):
    """Cross-entropy of outliers' label probabilities with the uniform (Hendrycks et al. 2019)."""

    def forward(self, seen: Seen, batch: Batch) -> Tensor:
        logits = seen.logits[len(batch.targets) :]
        if not len(logits):
            return logits.sum()
        return -label_log_probabilities(logits, self.setting.membership).mean()


TERMS: dict[str, type[Term]] = {
    "labels": Labels,
    "teacher_logits": TeacherLogits,
    "teacher_features": TeacherFeatures,
    "teacher_map": TeacherMap,
    "adversarial": Adversarial,
    "prototype_pull": PrototypePull,
    "reciprocal_margin": ReciprocalMargin,
    "outliers": Outliers,
}


def _cosine_distance(student: Tensor, teacher: Tensor) -> Tensor:
    return (1 - F.cosine_similarity(student, teacher)).mean()


def _given(target: Tensor | None) -> Tensor:
    assert target is not None, "a valid recipe with a teacher's term has a teacher"
    return target
