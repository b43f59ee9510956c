"""Bundle a run's model in the package, and print the figures for its card.

python scripts/bundle.py RUN [FOLDER_OF_EVERYDAY_OBJECTS]
"""

import shutil
import sys
import tempfile
from pathlib import Path

import pocketderm
from pocketderm.folders import find_photos
from pocketderm_bench.accuracy import measure_accuracy
from pocketderm_export.pipeline import export
from pocketderm_train.calibrated import STUDENT_FILE, CalibratedStudent
from pocketderm_train.run import dataset_of

MODELS = Path(__file__).parent.parent / "runtime" / "pocketderm" / "models"


def bundle(run: Path, objects: Path | None = None) -> None:
    folder = MODELS / CalibratedStudent.load(run).description.name
    with tempfile.TemporaryDirectory() as files:
        for outcome in export(run, Path(files), ["tflite", "onnx"]).outcomes:
            if outcome.refusal:
                sys.exit(f"{outcome.format}: {outcome.refusal}")
        shutil.rmtree(folder / "vectors", ignore_errors=True)
        shutil.copytree(files, folder, dirs_exist_ok=True)
    folder.chmod(0o755)
    shutil.copyfile(run / STUDENT_FILE, folder / STUDENT_FILE)

    model = pocketderm.load(folder / "model.tflite")
    report = measure_accuracy(model, dataset_of(run), list(find_photos(objects)) if objects else [])
    for part, figures in report.items():
        print(f"\n| {part} | value (95% interval) |\n|---|---|")
        for name, figure in figures.items():
            print(f"| {name} | {figure} |")


if __name__ == "__main__":
    bundle(*map(Path, sys.argv[1:]))
