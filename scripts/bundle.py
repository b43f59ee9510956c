"""Bundle a run's model in the package, and print the figures for its card.

python scripts/bundle.py RUN [FOLDER_OF_EVERYDAY_OBJECTS] [--by COLUMN] [--reference MODEL]
"""

import shutil
import sys
import tempfile
from pathlib import Path

import click

from pocketderm_bench.evaluation import measure
from pocketderm_bench.report import build_report
from pocketderm_bench.summary import details, headline
from pocketderm_cli.options import EXISTING_FOLDER
from pocketderm_export.pipeline import export
from pocketderm_train.calibrated import STUDENT_FILE, CalibratedStudent
from pocketderm_train.run import dataset_of

MODELS = Path(__file__).parent.parent / "runtime" / "pocketderm" / "models"


@click.command()
@click.argument("run", type=EXISTING_FOLDER)
@click.argument("objects", type=EXISTING_FOLDER, required=False)
@click.option("--by", multiple=True, metavar="COLUMN", help="Give figures by this column too.")
@click.option("--matched-as", multiple=True, metavar="A,B", help="Count these matches together.")
@click.option("--reference", metavar="MODEL", help="Measure mCE against this model.")
@click.option("--sample-size", default=300, help="Most photos to corrupt.")
def bundle(
    run: Path,
    objects: Path | None,
    by: list[str],
    matched_as: list[str],
    reference: str | None,
    sample_size: int,
) -> None:
    folder = MODELS / CalibratedStudent.load(run).description.name
    with tempfile.TemporaryDirectory() as files:
        for outcome in export(run, Path(files), ["tflite", "onnx"]).outcomes:
            print(outcome, file=sys.stderr)
            if outcome.refusal:
                sys.exit(f"{outcome.format}: {outcome.refusal}")
        shutil.rmtree(folder / "vectors", ignore_errors=True)
        shutil.copytree(files, folder, dirs_exist_ok=True)
    folder.chmod(0o755)
    shutil.copyfile(run / STUDENT_FILE, folder / STUDENT_FILE)

    outcomes = measure(
        folder / "model.tflite",
        dataset_of(run),
        run=run,
        unknown={"objects": objects} if objects else None,
        corruptions=reference is not None,
        reference=reference,
        sample_size=sample_size,
    )
    report = build_report(outcomes, by=by, matched_as=[text.split(",") for text in matched_as])
    for part, figures in (headline(report) | details(report)).items():
        print(f"\n| {part} | value (95% interval) |\n|---|---|")
        for name, figure in figures.items():
            print(f"| {name} | {figure} |")
    for name, kind in report.get("corruptions", {}).get("types", {}).items():
        print(f"CE, {name}: {kind['ce']}")


if __name__ == "__main__":
    bundle()
