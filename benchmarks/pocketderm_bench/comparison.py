"""Several recipes on the same photos: a run and a report each, and one table of them all."""

import csv
import functools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Unpack

from pocketderm.text import inert
from pocketderm_bench import runs
from pocketderm_bench.corruptions import SAMPLE_SIZE, library
from pocketderm_bench.evaluation import measure, write_report
from pocketderm_bench.examinee import open_model
from pocketderm_bench.intervals import Figure, Tree
from pocketderm_bench.outcomes import Outcomes, pool
from pocketderm_bench.report import build_report, differences
from pocketderm_train import run
from pocketderm_train.dataset import Dataset
from pocketderm_train.errors import RecipeError
from pocketderm_train.machine import once
from pocketderm_train.progress import say
from pocketderm_train.recipe import Recipe
from pocketderm_train.recipe_files import read_recipe, recipe_from
from pocketderm_train.settings import read_toml
from pocketderm_train.shelf import DEFAULT_SHELF
from pocketderm_train.staging import staged
from pocketderm_train.weights import fetch_weights

TABLE_FILE = "comparison.csv"

_PAPERS = Path(__file__).parent / "papers"
_REFERENCE = "reference"
_TABULATED = re.compile(  # paths in report.json
    r"known/((balanced_)?accuracy|macro_\w+|kappa|ece|subsets/\w+|classes/.+/(sensitivity|f1|auroc))"
    r"|unknown/[^:]+/auroc|corruptions/(mce\w*|error|confidently_wrong)"
)


@dataclass(frozen=True)
class Study:
    """What to compare. The first recipe is the baseline that the others are set against."""

    recipes: Mapping[str, Recipe]
    folds: int | None = None
    corruptions: bool = False
    scorers: bool = False


class Row(NamedTuple):
    recipe: str
    figure: str
    """Its path in report.json."""
    value: Figure
    difference: Figure | None
    """From the baseline's, with a paired interval."""


def read_study(names: str, *, small: bool = False, settings: Sequence[str] = ()) -> Study:
    """A paper by name, or recipes separated by commas. See `read_recipe` for the rest."""
    papers = {path.stem: path for path in _PAPERS.glob("*.toml")}
    recipes: dict[str, Recipe] = {}
    if names in papers:
        paper = read_toml(papers[names])
        for name, table in paper.pop("recipes").items():
            recipe = recipe_from(table, name, small=small, settings=settings)
            if recipe not in recipes.values():  # `small` gives them all one network
                recipes[name] = recipe
        return Study(recipes, **paper)
    for given in map(str.strip, names.split(",")):
        name = Path(given).stem
        if name in (*recipes, _REFERENCE) or not name[:1].isalnum():
            raise RecipeError(f"{given!r}: each recipe needs a plain name of its own")
        recipes[name] = read_recipe(given, small=small, settings=settings)
    return Study(recipes)


def compare(
    study: Study,
    data: str | Path | Dataset,
    out: str | Path,
    *,
    reference: str | Path | None = None,
    unknown: Mapping[str, Path] | None = None,
    sample_size: int = SAMPLE_SIZE,
    **options: Unpack[runs.Options],
) -> list[Row]:
    """Train each recipe into `out`/NAME, report on it there, and write `out`/comparison.csv.

    Finished runs are kept, so the same call resumes, and a longer list adds to an earlier one.
    mCE is against `reference`: one of the study's names, or any model. By default it is `plain`,
    trained here at its full size.
    """
    out, device, recipes = Path(out), options.get("device"), dict(study.recipes)
    if len(seeds := {recipe.seed for recipe in recipes.values()}) > 1:
        raise RecipeError("the recipes need one seed, since it also splits the photos")
    (seed,) = seeds
    if study.corruptions:
        library()  # fails now if it is missing, and not after the training
        if reference is None:
            reference, recipes[_REFERENCE] = (
                _REFERENCE,
                read_recipe("plain", settings=[f"seed={seed}"]),
            )
        if reference not in recipes:
            open_model(reference)
    for recipe in recipes.values():
        once(functools.partial(fetch_weights, recipe), device)
    options["teachers"] = options.get("teachers") or out / DEFAULT_SHELF
    datasets = runs.splittings(data, study.folds, seed, device)
    folders = {
        name: runs.complete(datasets, out / name, recipe, options)
        for name, recipe in recipes.items()
    }

    def judge(name: str) -> Outcomes:
        say(f"Evaluating {name}")
        references: Sequence[str | Path | None] = [reference] * len(datasets)
        references = folders.get(str(reference), references)
        folds = [
            measure(
                folder,
                run.dataset_of(folder),
                split=runs.held_out(folder),
                unknown=unknown,
                scorers=study.scorers,
                corruptions=study.corruptions,
                reference=against,
                sample_size=-(-sample_size // len(datasets)),
            )
            for folder, against in zip(folders[name], references, strict=True)
        ]
        return pool(folds) if study.folds else folds[0]

    def tabulate() -> list[Row]:
        rows: list[Row] = []
        outcomes = {name: judge(name) for name in study.recipes}
        baseline = next(iter(outcomes.values()))
        for name, mine in outcomes.items():
            report = build_report(mine, notes=run.notes_of(folders[name][0]))
            write_report(report, out / name, overwrite=True)
            gaps = {} if mine is baseline else dict(_figures(differences(mine, baseline)))
            rows += [Row(name, path, figure, gaps.get(path)) for path, figure in _figures(report)]
        _write(rows, out / TABLE_FILE)
        return rows

    return once(tabulate, device)


def _figures(tree: Tree, above: str = "") -> Iterator[tuple[str, Figure]]:
    for key, branch in tree.items():
        if isinstance(branch, dict):
            yield from _figures(branch, f"{above}{key}/")
        elif isinstance(branch, Figure) and _TABULATED.fullmatch(above + key):
            yield above + key, branch


def _write(rows: Sequence[Row], path: Path) -> None:
    def cells(figure: Figure | None) -> list[str]:
        numbers = (figure.value, figure.low, figure.high) if figure else (None, None, None)
        return ["" if number is None else f"{number:.4f}" for number in numbers]

    header = "recipe,figure,n,value,low,high,difference,difference_low,difference_high"
    with staged(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header.split(","))
        for name, key, value, difference in rows:
            writer.writerow([inert(name), inert(key), value.n, *cells(value), *cells(difference)])
