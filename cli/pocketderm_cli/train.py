"""`pocketderm train`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from pocketderm_cli.terminal import needing, print_table


def train(
    data: Annotated[
        Path, typer.Argument(exists=True, help="A folder per class, or a labels.csv or its folder.")
    ],
    out: Annotated[Path, typer.Option(help="The run's folder, which must not exist yet.")],
    recipe: Annotated[str, typer.Option(help="A built-in recipe, or a TOML file.")] = "quick",
    outliers: Annotated[
        Path | None,
        typer.Option(exists=True, file_okay=False, help="Photos of other things, to reject."),
    ] = None,
    about: Annotated[
        Path | None, typer.Option(help="A TOML file of names, credits and terms for the model.")
    ] = None,
) -> None:
    """Train and calibrate a student. If it is interrupted, the same command resumes."""
    with needing("train"):
        from pocketderm_bench.accuracy import measure_accuracy, to_json
        from pocketderm_train import pipeline
        from pocketderm_train.about import read_about
        from pocketderm_train.calibrated import CalibratedStudent
        from pocketderm_train.recipe import read_recipe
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
