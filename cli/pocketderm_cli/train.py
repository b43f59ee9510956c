"""`pocketderm train`."""

import sys
from pathlib import Path
from typing import Any

import click

from pocketderm_cli.data_options import DataOptions, data_options
from pocketderm_cli.evaluate import print_summary
from pocketderm_cli.options import PATH
from pocketderm_cli.recipe_options import recipe_options
from pocketderm_cli.terminal import needing


@click.command()
@click.argument("data", type=click.Path(path_type=Path, exists=True))
@click.option("--out", type=PATH, required=True, help="The run's folder, which must be new.")
@click.option("--recipe", default="default", help="A built-in recipe, or a TOML file.")
@click.option("--about", type=PATH, help="A TOML file of names, credits and terms for the model.")
@recipe_options
@data_options
def train(
    data: Path,
    out: Path,
    recipe: str,
    about: Path | None,
    small: bool,
    settings: tuple[str, ...],
    data_options: DataOptions,
    **options: Any,
) -> None:
    """Audit the photos, then train and calibrate a student, and report on it.

    DATA is a folder per class, or a label file or its folder. If training is interrupted, the same
    command resumes it.
    """
    with needing("train"):
        from pocketderm_bench import runs
        from pocketderm_train.about import read_about
        from pocketderm_train.dataset import read_dataset
        from pocketderm_train.progress import is_leader
        from pocketderm_train.recipe_files import read_recipe

    chosen = read_recipe(recipe, small=small, settings=settings)
    dataset = read_dataset(data, data_options.layout())
    report = runs.train(dataset, out, chosen, about=read_about(about) if about else None, **options)
    if is_leader():
        print_summary(report)
        following = (
            "" if options["folds"] else f" Next: pocketderm export {out.resolve()} --out DIR"
        )
        print(f"Wrote {out}, with report.html.{following}", file=sys.stderr)
