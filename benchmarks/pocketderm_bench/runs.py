"""Training with its report: one run, or one for each fold of a cross-validation."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict, Unpack

from pocketderm_bench.evaluation import evaluate, measure, write_report
from pocketderm_bench.intervals import Tree
from pocketderm_bench.outcomes import pool
from pocketderm_bench.report import build_report
from pocketderm_bench.selection import Split
from pocketderm_train import pipeline, run
from pocketderm_train.about import About
from pocketderm_train.audit import audit
from pocketderm_train.dataset import Dataset, read_dataset
from pocketderm_train.errors import RunError
from pocketderm_train.machine import once
from pocketderm_train.progress import say
from pocketderm_train.recipe import Recipe
from pocketderm_train.recipe_files import read_recipe
from pocketderm_train.shelf import DEFAULT_SHELF
from pocketderm_train.splits import folds as split_into_folds
from pocketderm_train.weights import fetch_weights


class Options(TypedDict, total=False):
    """As `pocketderm_train.pipeline.train` takes them."""

    outliers: str | Path | None
    about: About | None
    teachers: str | Path | None
    device: str | None


def train(
    data: str | Path | Dataset,
    out: str | Path,
    recipe: Recipe | None = None,
    *,
    folds: int | None = None,
    **options: Unpack[Options],
) -> Tree:
    """Train a student into the run `out`, with report.json and report.html. Gives the report.

    With `folds`, `out` holds a run for each fold, and one report in which every known photo is
    judged by the model that never saw its group. After an interruption, the same call resumes.
    """
    out, recipe, device = Path(out), recipe or read_recipe(), options.get("device")
    if not folds:
        reports: list[Tree] = []
        pipeline.train(data, out, recipe, report=lambda r: reports.append(_report(r)), **options)
        return once(reports.pop, device)

    if any(not entry.name.startswith("fold-") for entry in out.glob("*")) or out.is_file():
        raise RunError(f"{out} already exists: choose another --out, or remove it")
    options["teachers"] = options.get("teachers") or out.resolve().parent / DEFAULT_SHELF
    once(functools.partial(fetch_weights, recipe), device)
    runs = complete(splittings(data, folds, recipe.seed, device), out, recipe, options)

    def report_on_all() -> Tree:
        outcomes = pool([measure(fold, run.dataset_of(fold)) for fold in runs])
        report = build_report(outcomes, notes=run.notes_of(runs[0]))
        write_report(report, out)
        return report

    return once(report_on_all, device)


def splittings(
    data: str | Path | Dataset, folds: int | None, seed: int, device: str | None
) -> list[Dataset]:
    """The data as it is, or once for each fold."""
    dataset = data if isinstance(data, Dataset) else read_dataset(Path(data))
    if not folds:
        return [dataset]

    def audited() -> list[Dataset]:
        found = audit(dataset, seed=seed)
        for line in found.lines():
            say(line)
        return split_into_folds(found.dataset, folds, seed)

    return once(audited, device)


def complete(
    datasets: Sequence[Dataset], out: Path, recipe: Recipe, options: Options
) -> list[Path]:
    """A run for each data set: `out`, or its folds. Those that are finished are kept."""
    names = [f"fold-{k}" for k in range(1, len(datasets) + 1)] if len(datasets) > 1 else [""]
    runs = [out / name for name in names]
    for dataset, folder in zip(datasets, runs, strict=True):
        finished = functools.partial(run.is_finished, folder, recipe, dataset)
        if not once(finished, options.get("device")):
            pipeline.train(dataset, folder, recipe, **options)
    return runs


def held_out(folder: Path) -> Split:
    """The split to report on: test, unless the run has none."""
    return "test" if run.dataset_of(folder).split("test") else "val"


def _report(folder: Path) -> Tree:
    dataset, split = run.dataset_of(folder), held_out(folder)
    has_skin_types = any(sample.columns.get("skin_type") for sample in dataset.split(split))
    by = ["skin_type"] if has_skin_types else []
    return evaluate(folder, dataset, folder, split=split, by=by, notes=run.notes_of(folder))
