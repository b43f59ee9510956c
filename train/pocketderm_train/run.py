"""A run's folder: built under another name, resumed if interrupted, and never overwritten."""

import contextlib
import csv
import dataclasses
import importlib.metadata
import json
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from pocketderm.description import FORMAT_VERSION
from pocketderm_train.dataset import Dataset, Sample
from pocketderm_train.errors import RunError
from pocketderm_train.loop import History
from pocketderm_train.photos import Photos
from pocketderm_train.progress import say
from pocketderm_train.recipe import Recipe
from pocketderm_train.staging import staged

_RECORD = "run.json"
_VERSIONS = ("pocketderm", "torch", "torchvision", "timm", "pillow", "numpy", "scikit-learn")


@contextlib.contextmanager
def building(out: Path) -> Iterator[tuple[Path, Path]]:
    """Give a folder for the run's files, which becomes `out` at the end, and one for caches.

    Both are inside OUT.partial, which stays after a failure if it holds work to resume.
    """
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise RunError(f"{out} already exists: choose another --out, or remove it")
    out = out.resolve()
    partial = out.with_name(f"{out.name}.partial")
    files, cache = partial / "run", partial / "cache"
    if partial.exists() and not cache.is_dir():
        raise RunError(f"{partial} is in the way: choose another --out, or remove it")
    cache.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(partial / "lock").acquire(timeout=0)
    except Timeout:
        raise RunError(f"another process is training {out}") from None
    finished = False
    try:
        with lock:
            files.mkdir(exist_ok=True)
            yield files, cache
            if out.exists():
                out.rmdir()
            files.rename(out)
            finished = True
    finally:
        if finished or not _holds_work(cache):
            shutil.rmtree(partial, ignore_errors=True)


def claim_cache(cache: Path, recipe: Recipe, data_digest: str) -> None:
    """Make sure that whatever an earlier attempt left in `cache` came from the same inputs."""
    inputs = {"recipe": recipe.model_dump(), "data": data_digest}
    file = cache / "inputs.json"
    if _holds_work(cache):
        earlier = json.loads(file.read_text(encoding="utf-8"))
        earlier["recipe"] = Recipe.from_table(earlier["recipe"], file).model_dump()  # newer keys
        if changed := [name for name in inputs if earlier[name] != inputs[name]]:
            raise RunError(
                f"{cache.parent} was begun with different {' and '.join(changed)}: "
                "remove it to start again, or choose another --out"
            )
        say(f"Resuming from {cache.parent}")
    with staged(file) as draft:
        draft.write_text(json.dumps(inputs), encoding="utf-8")


def _holds_work(cache: Path) -> bool:
    return any(cache.glob("[!.]*.checkpoint"))


def write_record(
    folder: Path, recipe: Recipe, photos: Photos, history: History, facts: Mapping[str, Any]
) -> None:
    """Write what the run was made from, and its learning curves."""
    dataset, outliers = photos.dataset, [path.resolve() for path in photos.outliers]
    record: Mapping[str, Any] = {
        "pocketderm_format": FORMAT_VERSION,
        "data": str(dataset.root),
        "outliers": [str(path) for path in outliers if not path.is_relative_to(folder.parent)],
        "audit": photos.audit.to_json(),
        "recipe": recipe.model_dump(),
        "versions": {name: importlib.metadata.version(name) for name in _VERSIONS},
        **facts,
        "photos": [dataclasses.asdict(sample) for sample in dataset.samples],
    }
    (folder / _RECORD).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
    if not history:  # an ensemble has no training of its own
        return
    with (folder / "history.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, ["epoch", *history[0]])
        writer.writeheader()
        writer.writerows({"epoch": epoch} | terms for epoch, terms in enumerate(history, 1))


def is_run(folder: Path) -> bool:
    return (folder / _RECORD).exists()


def is_finished(folder: Path, recipe: Recipe, dataset: Dataset) -> bool:
    """Whether `folder` is this very run, complete. Another run there is an error."""
    if not is_run(folder):
        return False
    kept = {sample.image: sample for sample in dataset_of(folder).samples}
    left_out = {photo["image"] for photo in _recorded(folder, "audit")["left_out"]}

    def is_recorded(sample: Sample) -> bool:
        if not (twin := kept.get(sample.image)):
            return sample.image in left_out
        return twin.label == sample.label and (
            not sample.split or (twin.split == "test") == (sample.split == "test")
        )

    images = {sample.image for sample in dataset.samples}
    same_data = kept.keys() <= images and all(map(is_recorded, dataset.samples))
    if not same_data or recipe_of(folder) != recipe:
        changed = "recipe" if same_data else "set of photos"
        raise RunError(f"{folder} was trained with a different {changed}: choose another --out")
    say(f"Keeping the finished run {folder}")
    return True


def notes_of(run: Path) -> list[str]:
    """What the audit found that a report on the run should repeat."""
    return list(_recorded(run, "audit")["notes"])


def dataset_of(run: Path, root: Path | None = None) -> Dataset:
    """A run's photos with their splits. `root` is where they are now, if they have moved."""
    samples = tuple(Sample(**fields) for fields in _recorded(run, "photos"))
    return Dataset(root or Path(_recorded(run, "data")), samples)


def outliers_of(run: Path) -> list[Path]:
    """The outliers that a run learned from, where it recorded them."""
    return [Path(name) for name in _recorded(run, "outliers", [])]


def recipe_of(run: Path) -> Recipe:
    return Recipe.from_table(_recorded(run, "recipe"), run / _RECORD)


def _recorded(run: Path, key: str, default: object = None) -> Any:
    try:
        record = json.loads((run / _RECORD).read_bytes())
        return record[key] if default is None or key in record else default
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise RunError(f"{run / _RECORD} can't be read ({error})") from error
