"""What a model answered for each photo: all that a report is computed from."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from pocketderm import Description
from pocketderm_bench.answers import Answers
from pocketderm_bench.intervals import Bootstrap, Rows
from pocketderm_bench.metrics import Scores
from pocketderm_bench.selection import CONDITIONS, KNOWN
from pocketderm_train.dataset import Dataset
from pocketderm_train.errors import DataError


@dataclass(frozen=True)
class Identity:
    """A model, and the name of the file that gave the answers."""

    description: Description
    file: str


@dataclass(frozen=True)
class Corrupted:
    rows: Rows
    """The sampled photos."""
    answers: Answers
    """[rows, corruptions, severities]."""
    library: str
    reference_answers: Answers | None = None
    references: tuple[Identity, ...] = ()


@dataclass(frozen=True)
class Outcomes:
    """`kinds`, `folds`, `answers` and each of `scores` have a row for each of the samples."""

    models: tuple[Identity, ...]
    """One for each fold."""
    split: str
    dataset: Dataset
    kinds: tuple[str, ...]
    folds: Rows
    answers: Answers
    scores: Mapping[str, Scores] = dataclasses.field(default_factory=dict)
    """Other scorers' novelty."""
    corrupted: Corrupted | None = None
    subsets: Mapping[str, Sequence[str]] = dataclasses.field(default_factory=dict)
    """The head, middle and tail labels."""
    notes: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()
    """Why each unreadable photo is."""

    @cached_property
    def known(self) -> Rows:
        return np.flatnonzero([kind == KNOWN for kind in self.kinds])

    @cached_property
    def unknown(self) -> dict[str, Rows]:
        """The rows of each kind: the data's conditions together, each alone, then the others."""
        rows: dict[str, list[int]] = {}
        for row, (kind, sample) in enumerate(zip(self.kinds, self.dataset.samples, strict=True)):
            if kind != KNOWN:
                rows.setdefault(kind, []).append(row)
            if kind == CONDITIONS:
                rows.setdefault(f"condition: {sample.condition or sample.label}", []).append(row)
        order = sorted(rows, key=lambda kind: (kind != CONDITIONS, ":" not in kind, kind))
        return {kind: np.array(rows[kind]) for kind in order}

    def truth(self, rows: Rows) -> list[str]:
        return [self.dataset.samples[row].label for row in rows]

    def path(self, row: int) -> Path:
        return self.dataset.root / self.dataset.samples[row].image

    def bootstrap(self) -> Bootstrap:
        """Known photos, and each kind of unknown, are strata. The known ones are numbered first."""
        samples = self.dataset.samples
        drawn = Bootstrap.of([s.group or s.image for s in samples], [s.image for s in samples])
        return dataclasses.replace(drawn, strata=np.unique(self.kinds, return_inverse=True)[1])


def pool(folds: Sequence[Outcomes]) -> Outcomes:
    """Cross-validation folds as one set of outcomes. Unknown photos may be in every fold."""
    first = folds[0]
    shapes = {
        (
            fold.answers.labels,
            fold.dataset.root,
            fold.split,
            tuple(fold.scores),
            fold.corrupted and bool(fold.corrupted.references),
        )
        for fold in folds
    }
    if len(shapes) > 1:
        raise DataError("folds to be pooled need the same labels, data and options")
    known = [fold.dataset.samples[row].image for fold in folds for row in fold.known]
    if len(set(known)) < len(known):
        raise DataError("these are not folds: a known photo is in more than one of them")
    note = (
        f"{len(folds)} folds are pooled: each known photo was judged by one model. Novelty is "
        "compared within a fold, and its AUROC and FPR95 are means over folds. The intervals "
        "leave out how models vary from one training to the next."
    )
    numbers = np.cumsum([0, *(len(fold.models) for fold in folds)])
    return Outcomes(
        models=tuple(model for fold in folds for model in fold.models),
        split=first.split,
        dataset=Dataset(first.dataset.root, tuple(s for f in folds for s in f.dataset.samples)),
        kinds=tuple(kind for fold in folds for kind in fold.kinds),
        folds=np.concatenate([f.folds + n for f, n in zip(folds, numbers, strict=False)]),
        answers=Answers.join([fold.answers for fold in folds]),
        scores={name: np.concatenate([f.scores[name] for f in folds]) for name in first.scores},
        corrupted=_pool_corrupted(folds),
        subsets=first.subsets,
        notes=tuple(dict.fromkeys([note, *(text for fold in folds for text in fold.notes)])),
        left_out=tuple(dict.fromkeys(text for fold in folds for text in fold.left_out)),
    )


def _pool_corrupted(folds: Sequence[Outcomes]) -> Corrupted | None:
    parts = [fold.corrupted for fold in folds if fold.corrupted]
    if not parts:
        return None
    starts = np.cumsum([0, *(len(fold.kinds) for fold in folds)])
    references = [part.reference_answers for part in parts if part.reference_answers]
    return Corrupted(
        np.concatenate([part.rows + start for part, start in zip(parts, starts, strict=False)]),
        Answers.join([part.answers for part in parts]),
        parts[0].library,
        Answers.join(references) if references else None,
        tuple(dict.fromkeys(model for part in parts for model in part.references)),
    )
