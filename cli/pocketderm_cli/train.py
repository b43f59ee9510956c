"""`pocketderm train`."""

import json
import sys
from pathlib import Path

import click

from pocketderm_cli.options import EXISTING_FOLDER, PATH
from pocketderm_cli.terminal import needing, print_table


@click.command()
@click.argument("data", type=click.Path(path_type=Path, exists=True))
@click.option("--out", type=PATH, required=True, help="The run's folder, which must be new.")
@click.option("--recipe", default="quick", help="A built-in recipe, or a TOML file.")
@click.option("--outliers", type=EXISTING_FOLDER, help="Photos of other things, to reject.")
@click.option("--about", type=PATH, help="A TOML file of names, credits and terms for the model.")
def train(data: Path, out: Path, recipe: str, outliers: Path | None, about: Path | None) -> None:
    """Train and calibrate a student.

    DATA is a folder per class, or a labels.csv or its folder. If training is interrupted, the same
    command resumes it.
    """
    with needing("train"):
        from pocketderm_bench.accuracy import measure_accuracy, to_json
        from pocketderm_train import pipeline
        from pocketderm_train.about import read_about
        from pocketderm_train.calibrated import CalibratedStudent
        from pocketderm_train.recipe_files import read_recipe
        from pocketderm_train.run import dataset_of

    figures = {}

    def report(run: Path) -> None:
        print("Measuring the calibrated student", file=sys.stderr)
        figures.update(measure_accuracy(CalibratedStudent.load(run).as_model(), dataset_of(run)))
        (run / "report.json").write_text(json.dumps(to_json(figures), indent=2), encoding="utf-8")

    pipeline.train(
        data,
        out,
        read_recipe(recipe),
        outliers=outliers,
        about=read_about(about) if about else None,
        report=report,
    )
    shown = "test" if "test" in figures else "val"
    title = "test photos" if shown == "test" else "val photos, which also set the thresholds"
    rows = [(name, str(figure)) for name, figure in figures[shown].items()]
    print_table((title, "value (95% interval)"), rows)
    print(f"Wrote {out}. Next: pocketderm export {out.resolve()} --out DIR", file=sys.stderr)
