"""A model's answers for many photos, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pocketderm import Result, Verdict
from pocketderm_bench.intervals import Rows
from pocketderm_bench.metrics import Flags, Scores

_VERDICTS = tuple(Verdict)


@dataclass(frozen=True)
class Answers:
    """Indexed like an array: [photos], or [photos, corruptions, severities]."""

    labels: tuple[str, ...]
    records: NDArray[np.void]

    @classmethod
    def of(cls, labels: tuple[str, ...], results: Sequence[Result]) -> Self:
        """A novelty that is not finite becomes the highest, and such probabilities become 0."""
        fields = [
            ("verdict", np.uint8),
            ("novelty", np.float32),
            ("probabilities", np.float32, len(labels)),
            ("candidates", np.bool_, len(labels)),
        ]
        records = [
            (
                _VERDICTS.index(result.verdict),
                result.novelty if np.isfinite(result.novelty) else np.inf,
                np.nan_to_num([result.probabilities[k] for k in labels], posinf=0, neginf=0),
                [label in result.candidates for label in labels],
            )
            for result in results
        ]
        return cls(labels, np.array(records, fields))

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(parts[0].labels, np.concatenate([part.records for part in parts]))

    def __getitem__(self, index: Any) -> Self:
        return type(self)(self.labels, self.records[index])

    @property
    def probabilities(self) -> Scores:
        """[…, labels]."""
        return self.records["probabilities"].astype(np.float64)

    @property
    def candidates(self) -> Flags:
        """[…, labels]."""
        return self.records["candidates"].astype(np.bool_)

    @property
    def novelty(self) -> Scores:
        return self.records["novelty"].astype(np.float64)

    @property
    def confidence(self) -> Scores:
        return np.asarray(self.probabilities.max(-1))

    @property
    def likeliest(self) -> Rows:
        """Positions in `labels`; one past the last where the model gave no probabilities."""
        return np.where(self.confidence > 0, self.probabilities.argmax(-1), len(self.labels))

    def got(self, *verdicts: Verdict) -> Flags:
        return np.isin(self.records["verdict"], [_VERDICTS.index(v) for v in verdicts])

    def matched_as(self, labels: Sequence[str]) -> Flags:
        named = self.candidates[..., self.positions(labels)].any(-1)
        return np.asarray(self.got(Verdict.MATCH) & named)

    def right(self, truth: Sequence[str]) -> Flags:
        """Whether the likeliest class is each photo's label, whatever the verdict."""
        return np.asarray(self.likeliest == self._spread(truth))

    def covered(self, truth: Sequence[str]) -> Flags:
        """Whether each photo's label is among the candidates."""
        return np.take_along_axis(self.candidates, self._spread(truth)[..., None], -1)[..., 0]

    def wrongly_matched(self, truth: Sequence[str]) -> Flags:
        return self.got(Verdict.MATCH) & ~self.covered(truth)

    def positions(self, labels: Sequence[str]) -> Rows:
        return np.array([self.labels.index(label) for label in labels], np.intp)

    def _spread(self, truth: Sequence[str]) -> Rows:
        return self.positions(truth).reshape(-1, *[1] * (self.records.ndim - 1))
