"""The labels that a model names, and the finer conditions that it is trained on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

from pocketderm_train.dataset import Sample


@dataclass(frozen=True)
class Classes:
    """A label's probability is the sum of its conditions'. With none given, each label is one."""

    labels: tuple[str, ...]
    conditions: tuple[tuple[str, str], ...]
    """(label, condition) pairs."""

    @classmethod
    def of(cls, samples: Sequence[Sample]) -> Self:
        conditions = sorted({(sample.label, sample.condition) for sample in samples})
        return cls(tuple(sorted({label for label, _ in conditions})), tuple(conditions))

    def coarse(self) -> Self:
        """The labels alone."""
        return type(self)(self.labels, tuple((label, "") for label in self.labels))

    def label_indices(self, samples: Sequence[Sample]) -> Tensor:
        return torch.tensor([self.labels.index(sample.label) for sample in samples])

    def condition_indices(self, samples: Sequence[Sample]) -> Tensor:
        if len(self.conditions) == len(self.labels):
            return self.label_indices(samples)
        index = {condition: k for k, condition in enumerate(self.conditions)}
        return torch.tensor([index[sample.label, sample.condition] for sample in samples])

    def membership(self) -> Tensor:
        """[conditions, labels]: 1 where the condition belongs to the label."""
        return torch.tensor(
            [[float(owner == label) for label in self.labels] for owner, _ in self.conditions]
        )


def label_log_probabilities(logits: Tensor, membership: Tensor) -> Tensor:
    """[B, conditions] to [B, labels]."""
    return torch.logsumexp(logits.log_softmax(1)[:, :, None] + membership.to(logits).log(), 1)


def balancing_weights(labels: Tensor, balance: float) -> Tensor:
    """count(label)^−balance per photo, with mean 1: 0 keeps the data's mix, 1 evens it out."""
    weights: Tensor = labels.bincount()[labels].float() ** -balance
    return weights / weights.mean()
