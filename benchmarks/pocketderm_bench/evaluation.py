"""Evaluating a model on labelled photos: `evaluate`, and `measure` for each photo's answer."""

import dataclasses
import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from pocketderm import PocketdermError
from pocketderm_bench.corruption_cache import CorruptionCache
from pocketderm_bench.corruptions import SAMPLE_SIZE
from pocketderm_bench.examinee import ModelName
from pocketderm_bench.gallery import worst_mistakes
from pocketderm_bench.intervals import Tree
from pocketderm_bench.outcomes import Outcomes
from pocketderm_bench.page import render
from pocketderm_bench.report import build_report, label_sets, rows_by
from pocketderm_bench.selection import Split
from pocketderm_bench.trial import Location, Trial
from pocketderm_train.dataset import Dataset
from pocketderm_train.staging import staged

JSON_FILE, PAGE_FILE = "report.json", "report.html"


def evaluate(
    model: ModelName,
    data: Location | Dataset,
    out: Location,
    *,
    by: Sequence[str] = (),
    corruptions: bool = False,
    reference: ModelName | None = None,
    split: Split = "test",
    unknown: Mapping[str, Location] | None = None,
    run: Location | None = None,
    scorers: bool = False,
    sample_size: int = SAMPLE_SIZE,
    cache: CorruptionCache | None = None,
    matched_as: Sequence[Sequence[str]] = (),
    notes: Sequence[str] = (),
    photos: int = 0,
    overwrite: bool = False,
) -> Tree:
    """Judge the photos, write report.json and report.html into `out`, and return the report.

    The report is report.json's tree, with a `Figure` for each figure.

    model: a .tflite or .onnx file, a bundled model's name, or a run's folder.
    data: what `train` reads, or a `Dataset`.
    by: columns of the label file; every figure is given again for each of their values.
    corruptions: also judge 15 corruptions × 5 severities of at most `sample_size` known photos,
        whose pictures are kept in `cache`. CE and mCE need a `reference` model.
    split: "test" reports on the test and unknown splits, "val" on val alone, and "all" on every
        photo. A run's recorded split overrides the data's, so its training photos never count.
    unknown: folders of other photos to reject, by the name of their kind.
    run: the run that an exported file came from, for its recorded split.
    scorers: compare other novelty scorers too. It needs a run or a bundled model.
    matched_as: sets of labels to count matches for together, such as [("NV", "BKL")].
    notes: sentences for the top of the report.
    photos: show this many of the worst mistakes of each kind. Otherwise it holds no picture.
    overwrite: replace a report that is already in `out`.

    Bad input raises a `PocketdermError`, before the slow work where it can be known by then.
    """
    _check_out(Path(out), overwrite)
    trial = Trial(model, data, split, unknown, run, scorers, corruptions, reference, sample_size)
    label_sets(trial.model.description.labels, matched_as)
    rows_by(trial.selection.dataset.samples, trial.selection.kinds, by)
    outcomes = trial.carry_out(cache)
    report = build_report(outcomes, by=by, matched_as=matched_as, notes=notes)
    _write(Path(out), report, render(report, worst_mistakes(outcomes, photos)))
    return report


def measure(
    model: ModelName,
    data: Location | Dataset,
    *,
    corruptions: bool = False,
    reference: ModelName | None = None,
    split: Split = "test",
    unknown: Mapping[str, Location] | None = None,
    run: Location | None = None,
    scorers: bool = False,
    sample_size: int = SAMPLE_SIZE,
    cache: CorruptionCache | None = None,
) -> Outcomes:
    """Each photo's answers, for `pool`, `differences` and `build_report`. See `evaluate`."""
    trial = Trial(model, data, split, unknown, run, scorers, corruptions, reference, sample_size)
    return trial.carry_out(cache)


def write_report(report: Tree, out: Location, *, overwrite: bool = False) -> None:
    """Write what `build_report` gave, as report.json and report.html."""
    _check_out(Path(out), overwrite)
    _write(Path(out), report, render(report, {}))


def _check_out(out: Path, overwrite: bool) -> None:
    nearest = next(folder for folder in (out, *out.absolute().parents) if folder.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise PocketdermError(
            f"{nearest} is not a folder that can be written: choose another --out"
        )
    if not overwrite and any((out / name).exists() for name in (JSON_FILE, PAGE_FILE)):
        raise PocketdermError(f"{out} has a report: choose another --out, or give --overwrite")


def _write(out: Path, report: Tree, page: str) -> None:
    text = json.dumps(report, indent=1, default=dataclasses.asdict, allow_nan=False)
    out.mkdir(parents=True, exist_ok=True)
    with staged(out / JSON_FILE) as json_draft, staged(out / PAGE_FILE) as page_draft:
        json_draft.write_text(text + "\n", encoding="utf-8")
        page_draft.write_text(page, encoding="utf-8", errors="backslashreplace")
