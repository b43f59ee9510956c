"""`pocketderm compare`."""

import dataclasses
import sys
from pathlib import Path
from typing import Any

import click

from pocketderm_cli.data_options import DataOptions, data_options
from pocketderm_cli.options import FOLDER, unknown_option
from pocketderm_cli.recipe_options import recipe_options
from pocketderm_cli.terminal import needing, print_table

_SHOWN = {
    "known/accuracy": "accuracy",
    "known/balanced_accuracy": "balanced accuracy",
    "unknown/conditions/auroc": "AUROC, unknown conditions",
    "corruptions/mce": "mCE",
}


@click.command()
@click.argument("recipes", metavar="PAPER_OR_RECIPES")
@click.argument("data", type=click.Path(path_type=Path, exists=True))
@click.option("--out", type=FOLDER, required=True, help="The folder for the runs and the table.")
@click.option(
    "--corruptions/--no-corruptions", default=None, help="Measure mCE; Back's paper does."
)
@click.option("--reference", metavar="MODEL", help="What mCE is relative to; by default, plain.")
@click.option("--sample-size", type=click.IntRange(1), default=300, help="Most photos to corrupt.")
@click.option("--scorers/--no-scorers", default=None, help="Compare scorers; Mehta's paper does.")
@unknown_option
@recipe_options
@data_options
def compare(
    recipes: str,
    data: Path,
    out: Path,
    small: bool,
    settings: tuple[str, ...],
    data_options: DataOptions,
    **options: Any,
) -> None:
    """Train several recipes on the same photos, and set each against the first.

    PAPER_OR_RECIPES is back-2021, mehta-2022, or recipes separated by commas. Finished runs are
    kept, so the same command resumes.
    """
    with needing("bench"):
        from pocketderm_bench import comparison
        from pocketderm_train.dataset import read_dataset
        from pocketderm_train.progress import is_leader

        given = {name: options.pop(name) for name in ("folds", "corruptions", "scorers")}
        study = comparison.read_study(recipes, small=small, settings=settings)
        study = dataclasses.replace(study, **{k: v for k, v in given.items() if v is not None})
        if options["reference"] and not study.corruptions:
            raise click.UsageError("--reference goes with --corruptions")
        rows = comparison.compare(study, read_dataset(data, data_options.layout()), out, **options)
    if not is_leader():
        return
    cells = {
        (r.recipe, r.figure): f"{r.value.number(r.value.value)} ({r.value.interval})" for r in rows
    }
    shown = [key for key in _SHOWN if any(row.figure == key for row in rows)]
    print_table(
        ["recipe", *(_SHOWN[key] for key in shown)],
        [[name, *(cells.get((name, key), "-") for key in shown)] for name in study.recipes],
    )
    print(f"Wrote {out / comparison.TABLE_FILE}, and a report beside each run.", file=sys.stderr)
