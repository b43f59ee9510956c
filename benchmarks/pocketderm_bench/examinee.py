"""The model under evaluation: an exported file, a bundled model or a run, behind one call."""

import hashlib
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np

import pocketderm
from pocketderm import Description, ModelError, Result
from pocketderm.bundled import folder_or_bundled
from pocketderm.parallel import in_order
from pocketderm.photo import Photo
from pocketderm.result import name_outputs
from pocketderm.silence import silenced
from pocketderm_bench.answers import Answers

ModelName: TypeAlias = str | os.PathLike[str]
"""A .tflite or .onnx file, a run's folder, or (as a string) a bundled model's name."""

BATCH = 25  # a third of one photo's corruptions


@dataclass(frozen=True)
class Examinee:
    description: Description
    path: Path
    """The file that computes the answers."""
    folder: Path | None
    """Where the student's weights are, for a run or a bundled model."""
    run: Path | None
    judge: Callable[[Sequence[Photo]], list[Result]]

    def answer(self, photos: Sequence[Photo]) -> Answers:
        batches = (photos[start : start + BATCH] for start in range(0, len(photos), BATCH))
        results = [result for batch in batches for result in self.judge(batch)]
        return Answers.of(self.description.labels, results)

    def digest(self) -> str:
        return hashlib.sha256(self.path.read_bytes()).hexdigest()


def open_model(model: ModelName) -> Examinee:
    """A bundled name stands for the file that `pocketderm.load` would run."""
    path = folder_or_bundled(model) if isinstance(model, str) else Path(model)
    bundled = path != Path(model)
    if path.is_dir() and not bundled and path.suffix != ".mlpackage":
        return _open_run(path)
    with silenced():
        loaded = pocketderm.load(model)

    def judge(photos: Sequence[Photo]) -> list[Result]:
        return list(in_order(loaded.judge, photos))

    return Examinee(loaded.description, loaded.path, path if bundled else None, None, judge)


def _open_run(folder: Path) -> Examinee:
    # Here, since loading timm takes longer than judging 1,000 photos with a file.
    from pocketderm_train.calibrated import STUDENT_FILE, CalibratedStudent
    from pocketderm_train.run import is_run

    if not is_run(folder):
        raise ModelError(f"{folder}: not a run; name a run's folder, or a .tflite or .onnx file")
    student = CalibratedStudent.load(folder)

    def judge(photos: Sequence[Photo]) -> list[Result]:
        outputs = student.run(np.stack([photo.pixels for photo in photos]))
        return [
            name_outputs({k: v[[row]] for k, v in outputs.items()}, student.description, photo.size)
            for row, photo in enumerate(photos)
        ]

    return Examinee(student.description, folder / STUDENT_FILE, folder, folder, judge)
