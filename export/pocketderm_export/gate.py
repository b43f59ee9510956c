"""The check that a written file must pass: it is reloaded and compared with the student."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pocketderm import Model, Result
from pocketderm.photo import Photo
from pocketderm.vectors import verify
from pocketderm_export.formats import open_model, runs_natively

MAX_TOP_CLASS_CHANGE = 0.03

_TIMED_CALLS = 50


@dataclass(frozen=True)
class Exam:
    """Photos, the calibrated student's answers for them, and their true labels if known."""

    photos: Sequence[Photo]
    expected: Sequence[Result]
    labels: Sequence[str] | None


@dataclass(frozen=True)
class Outcome:
    format: str
    size: int
    """Bytes."""
    latency: float | None
    """Median seconds for the network; None where its own engine doesn't run here."""
    accuracy: float | None
    same_top_class: float
    same_verdict: float
    """The share of photos with the same verdict and the same candidates."""
    largest_gap: float
    """In any probability."""
    refusal: str | None
    """Why the file failed, and what to try."""


def examine(name: str, path: Path, exam: Exam) -> Outcome:
    """Run the file at `path` on the exam's photos, and on the vectors beside it."""
    model = open_model(path)
    results = [model.judge(photo) for photo in exam.photos]
    got, expected = _probabilities(results), _probabilities(exam.expected)
    changed = (got.argmax(1) != expected.argmax(1)) | ~np.isfinite(got).all(1)
    top = np.array(model.labels)[got.argmax(1)]
    same_verdict = [
        (a.verdict, set(a.candidates)) == (b.verdict, set(b.candidates))
        for a, b in zip(results, exam.expected, strict=True)
    ]
    return Outcome(
        format=name,
        size=sum(file.stat().st_size for file in (path, *path.rglob("*")) if file.is_file()),
        latency=_latency(model, exam.photos[0]) if runs_natively(path) else None,
        accuracy=None if exam.labels is None else float(np.mean(top == exam.labels)),
        same_top_class=float(1 - changed.mean()),
        same_verdict=float(np.mean(same_verdict)),
        largest_gap=float(np.abs(got - expected).max()),
        refusal=_refusal(model, int(changed.sum()), len(changed)),
    )


def _refusal(model: Model, changed: int, total: int) -> str | None:
    if changed > MAX_TOP_CLASS_CHANGE * total:
        why = (
            f"its top class differs from the calibrated student's on {changed} of {total} "
            f"pictures, over the limit of {MAX_TOP_CLASS_CHANGE:.0%}"
        )
    elif failures := [check for check in verify(model) if check.faults]:
        why = f"it fails the test vector {failures[0].picture}: {failures[0].faults[0]}"
    else:
        return None
    remedy = {
        "int8": "try --precision int8-weights, or a student trained with --recipe accelerator",
        "int8-weights": "try --precision float32, or the converter versions in requirements.lock",
        "float32": "try the converter versions in requirements.lock, or another student network",
    }
    return f"{why}; {remedy[model.description.precision]}"


def _probabilities(results: Sequence[Result]) -> np.ndarray:
    return np.array([list(result.probabilities.values()) for result in results])


def _latency(model: Model, photo: Photo) -> float:
    ticks = [time.perf_counter()]
    for _ in range(_TIMED_CALLS):
        model.engine(photo.pixels[None])
        ticks.append(time.perf_counter())
    return float(np.median(np.diff(ticks)))
