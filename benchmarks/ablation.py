"""What each part of the default recipe adds: short runs with one part left out, judged on `val`.

python benchmarks/ablation.py DATA OUTLIERS OUT --leave-out CONDITION… [--epochs 8] [--only NAME…]

The `test` and `unknown` photos are never read. Conditions left out of training stand in for unknown
ones, and the last 100 outliers for everyday objects. Each variant's row goes to OUT/NAME.csv.
"""

import csv
import dataclasses
import itertools
import shutil
from pathlib import Path

import click
import numpy as np
from sklearn.metrics import balanced_accuracy_score, log_loss, roc_auc_score

from pocketderm import Result
from pocketderm.folders import find_photos
from pocketderm.photo import PhotoSource, read_photo
from pocketderm_bench import corruptions, runs
from pocketderm_bench.examinee import BATCH, open_model
from pocketderm_train.dataset import Dataset, read_dataset
from pocketderm_train.recipe_files import read_recipe

DINOV2 = "{network='vit_small_patch14_dinov2.lvd142m', input_size=196}"
UNTAUGHT = [f"loss.teacher_{part}=0" for part in ("logits", "features", "map")]
VARIANTS = {
    "default": [],
    "one-teacher": [f"teachers=[{DINOV2}]"],
    "no-teachers": [*UNTAUGHT, "teachers=[]"],
    "no-spoiling": [f"augmentation.{name}=0" for name in ("smear", "tone", "veil", "jpeg")],
    "no-watermark": ["augmentation.watermark=0"],
    "no-balance": ["schedule.balance=0"],
    "collages": [],
    "no-outliers": ["schedule.collages=0"],
}

_OBJECTS = 100
_CORRUPTIONS_A_PHOTO = 4


def judge(run: Path, known: Dataset, unknown: list[Path], objects: list[Path]) -> dict[str, float]:
    model = open_model(run)

    def answers(sources: list[PhotoSource]) -> list[Result]:
        photos = [read_photo(source, model.description.input_size) for source in sources]
        batches = (photos[start : start + BATCH] for start in range(0, len(photos), BATCH))
        return [result for batch in batches for result in model.judge(batch)]

    def tops(results: list[Result]) -> list[str]:
        return [max(r.probabilities, key=r.probabilities.__getitem__) for r in results]

    def auroc(others: list[Path]) -> float:
        novelty = [result.novelty for result in (*clean, *answers([*others]))]
        return float(roc_auc_score([0] * len(clean) + [1] * len(others), novelty))

    paths, truth = known.paths(known.samples), np.array([s.label for s in known.samples])
    clean = answers([*paths])
    kinds = itertools.cycle(itertools.product(corruptions.SEVERITIES, corruptions.CORRUPTIONS))
    spoiled: list[PhotoSource] = [
        corruptions.corrupt_once(pixels, name, severity, seed)
        for seed, pixels in enumerate(read_photo(path, corruptions.SIDE).pixels for path in paths)
        for severity, name in itertools.islice(kinds, _CORRUPTIONS_A_PHOTO)
    ]
    chances = np.array([list(result.probabilities.values()) for result in clean])
    return {
        "n": len(clean),
        "accuracy": np.mean(truth == tops(clean)),
        "balanced_accuracy": balanced_accuracy_score(truth, tops(clean)),
        "log_loss": log_loss(truth, chances / chances.sum(1, keepdims=True)),
        "corrupted_error": np.mean(truth.repeat(_CORRUPTIONS_A_PHOTO) != tops(answers(spoiled))),
        "left_out_auroc": auroc(unknown),
        "objects_auroc": auroc(objects),
    }


@click.command()
@click.argument("data", type=click.Path(path_type=Path, exists=True))
@click.argument("outliers", type=click.Path(path_type=Path, exists=True))
@click.argument("out", type=click.Path(path_type=Path))
@click.option("--leave-out", multiple=True, required=True, metavar="CONDITION")
@click.option("--epochs", default=8)
@click.option("--only", multiple=True, type=click.Choice(list(VARIANTS)))
@click.option("--teachers", type=click.Path(path_type=Path))
def ablation(
    data: Path,
    outliers: Path,
    out: Path,
    leave_out: list[str],
    epochs: int,
    only: list[str],
    teachers: Path | None,
) -> None:
    whole = read_dataset(data)
    usable = [*whole.split("train"), *whole.split("val")]
    kept = Dataset(whole.root, tuple(s for s in usable if s.condition not in leave_out))
    val = dataclasses.replace(kept, samples=tuple(kept.split("val")))
    unknown = whole.paths(s for s in usable if s.condition in leave_out)
    things = list(find_photos(outliers))
    (taught := out / "outliers").mkdir(parents=True, exist_ok=True)
    for number, path in enumerate(things[:-_OBJECTS]):
        if not (copy := taught / f"{number:06}{path.suffix}").exists():
            shutil.copyfile(path, copy)

    for name in only or VARIANTS:
        recipe = read_recipe("default", settings=[f"schedule.epochs={epochs}", *VARIANTS[name]])
        strays = None if name in ("collages", "no-outliers") else taught
        runs.complete([kept], out / name, recipe, {"outliers": strays, "teachers": teachers})
        figures = judge(out / name, val, unknown, things[-_OBJECTS:])
        with (out / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            table = csv.writer(file, lineterminator="\n")
            table.writerow(["variant", *figures])
            table.writerow([name, *(f"{value:.4g}" for value in figures.values())])


if __name__ == "__main__":
    ablation()
