"""One model on one set of photos: its inputs checked first, and then the slow work.

What loads a network's code is imported where it is used, as an exported file doesn't need it.
"""

import dataclasses
import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np

from pocketderm import ModelError, PocketdermError
from pocketderm_bench.corruption_cache import CorruptionCache
from pocketderm_bench.corruptions import library, stratified_sample
from pocketderm_bench.examinee import Examinee, ModelName, open_model
from pocketderm_bench.inference import answer_clean, answer_corrupted
from pocketderm_bench.metrics import Scores
from pocketderm_bench.outcomes import Corrupted, Identity, Outcomes
from pocketderm_bench.selection import KNOWN, Split, recorded_twins, select, without_leaks
from pocketderm_train.dataset import Dataset, Sample, read_dataset
from pocketderm_train.errors import DataError
from pocketderm_train.subsets import subsets_of

Location: TypeAlias = str | os.PathLike[str]


class Trial:
    """`evaluation.evaluate` describes the arguments."""

    def __init__(
        self,
        model: ModelName,
        data: Location | Dataset,
        split: Split,
        unknown: Mapping[str, Location] | None,
        run: Location | None,
        scorers: bool,
        corruptions: bool,
        reference: ModelName | None,
        sample_size: int,
    ) -> None:
        self.model, self.split, self.sample_size = open_model(model), split, sample_size
        if run and self.model.run:
            raise PocketdermError("--run is for an exported file: a run has its own record")
        self.run = self.model.run or (Path(run) if run else None)
        self.data = data if isinstance(data, Dataset) else read_dataset(Path(data))
        self.record = _record(self.run) if self.run else None
        if not self.record and split != "all" and self.data.split("train"):
            self.data = without_leaks(self.data)
        labels = self.model.description.labels
        kinds = {name: Path(folder) for name, folder in (unknown or {}).items()}
        self.selection = select(self.data, labels, split, self.record, kinds)
        if self.run and unknown:
            _check_unseen(self.selection.dataset, self.run)
        self.training = self._training_photos() if scorers else None

        pairs = zip(self.selection.dataset.samples, self.selection.kinds, strict=True)
        known = Dataset(self.data.root, tuple(sample for sample, kind in pairs if kind == KNOWN))
        if reference is not None and not corruptions:
            raise PocketdermError("a reference model is for mCE: give --corruptions too")
        if corruptions and (sample_size < 1 or not known.samples):
            raise DataError(f"corruptions need at least one photo of {', '.join(labels)}")
        self.library = library() if corruptions else None
        self.reference = None if reference is None else _open_reference(reference, known)

    def carry_out(self, cache: CorruptionCache | None) -> Outcomes:
        chosen, description = self.selection.dataset, self.model.description
        answers, errors = answer_clean(self.model, chosen.paths(chosen.samples))
        rows = [row for row in range(len(chosen.samples)) if row not in errors]
        kinds = tuple(self.selection.kinds[row] for row in rows)
        if lost := set(self.selection.kinds) - set(kinds):
            first = next(e for row, e in errors.items() if self.selection.kinds[row] in lost)
            raise DataError(f"a whole set of photos can't be read; the first: {first}")
        notes = list(self.selection.notes)
        if errors:
            notes.append(f"Photos that can't be read are in no figure: {len(errors)}.")
        if thin := description.labels_without_guarantee:
            notes.append(
                f"Too few photos calibrated {', '.join(thin)} for a coverage guarantee of its own."
            )
        if self.run and not self.model.run:
            source = open_model(self.run).description.model_id
            if source != description.model_id:
                notes.append(
                    f"The split is that of a run whose model is {source}, and this file's is "
                    f"{description.model_id}. The figures hold only if both learned from one split."
                )
        if self.library and not self.reference:
            notes.append("No reference model was named, so there is no CE or mCE.")
        dataset = Dataset(chosen.root, tuple(chosen.samples[row] for row in rows))
        outcomes = Outcomes(
            models=(_identity(self.model),),
            split=self.split,
            dataset=dataset,
            kinds=kinds,
            folds=np.zeros(len(rows), np.intp),
            answers=answers,
            scores=self._scores(dataset),
            subsets=self._subsets(),
            notes=tuple(notes),
            left_out=tuple(errors.values()),
        )
        corrupted = self._corrupted(outcomes, cache or CorruptionCache())
        return dataclasses.replace(outcomes, corrupted=corrupted)

    def _corrupted(self, outcomes: Outcomes, cache: CorruptionCache) -> Corrupted | None:
        if self.library is None:
            return None
        known = outcomes.known
        images = [outcomes.dataset.samples[row].image for row in known]
        rows = known[stratified_sample(images, outcomes.truth(known), self.sample_size)]
        models = [self.model, *([self.reference] if self.reference else [])]
        mine, *theirs = answer_corrupted(models, [outcomes.path(row) for row in rows], cache)
        references = tuple(map(_identity, models[1:]))
        return Corrupted(rows, mine, self.library, theirs[0] if theirs else None, references)

    def _subsets(self) -> Mapping[str, Sequence[str]]:
        record = json.loads((self.run / "run.json").read_bytes()) if self.run else {}
        if record.get("subsets"):
            return dict(record["subsets"])
        labels = self.model.description.labels
        train = [s for s in (self.record or self.data).split("train") if s.label in labels]
        return subsets_of(train) if train else {}

    def _training_photos(self) -> Dataset:
        """What the scorers are fitted on: the run's own photos, wherever they now are."""
        if self.model.folder is None:
            raise ModelError(f"{self.model.path}: other scorers need a run or a bundled model")
        source = self.record or self.data
        if not source.root.exists():
            source = Dataset(self.data.root, source.samples)
        train = [s for s in source.split("train") if s.label in self.model.description.labels]
        if not any(path.exists() for path in source.paths(train)):
            raise DataError(f"{source.root} has no train photos to fit the scorers on")
        return Dataset(source.root, tuple(train))

    def _scores(self, dataset: Dataset) -> dict[str, Scores]:
        if not (self.training and self.model.folder):
            return {}
        from pocketderm_bench.scorers import score_photos  # only in the `bench` extra
        from pocketderm_train.calibrated import CalibratedStudent

        student = CalibratedStudent.load(self.model.folder)
        scores = score_photos(student, self.training, dataset.paths(dataset.samples))
        return {name: np.where(np.isfinite(v), v, np.inf) for name, v in scores.items()}


def _record(run: Path) -> Dataset:
    from pocketderm_train.run import dataset_of

    return dataset_of(run)


def _check_unseen(chosen: Dataset, run: Path) -> None:
    from pocketderm_train.run import outliers_of

    outliers = Dataset(run, tuple(Sample(str(path), "") for path in outliers_of(run)))
    if learned := recorded_twins(chosen, outliers):
        raise DataError(
            f"{len(learned)} of these photos were the run's --outliers, such as "
            f"{next(iter(learned)).image}: give photos that it didn't learn from"
        )


def _open_reference(name: ModelName, known: Dataset) -> Examinee:
    reference = open_model(name)
    if missing := {sample.label for sample in known.samples} - set(reference.description.labels):
        raise ModelError(f"the reference {name} has no label {min(missing)!r}: name another")
    if reference.run:
        twins = recorded_twins(known, _record(reference.run)).values()
        if learned := sum(twin.split == "train" for twin in twins):
            raise DataError(
                f"the reference {name} was trained on {learned} of these photos: "
                "name one that was trained on the same split"
            )
    return reference


def _identity(model: Examinee) -> Identity:
    return Identity(model.description, model.path.name)
