"""A run or a bundled model to checked files, step by step."""

import dataclasses
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from pocketderm import ModelError, PhotoError
from pocketderm.bundled import bundled_models, folder_or_bundled
from pocketderm.photo import Photo, read_photo
from pocketderm.silence import silenced
from pocketderm.vectors import FOLDER as VECTORS
from pocketderm.vectors import read_index
from pocketderm_export.errors import ExportError
from pocketderm_export.formats import FORMATS, obstacle
from pocketderm_export.gate import Exam, Outcome, examine
from pocketderm_export.vector_files import write_vectors
from pocketderm_train.calibrated import STUDENT_FILE, CalibratedStudent
from pocketderm_train.dataset import Dataset
from pocketderm_train.full_int8 import to_full_int8
from pocketderm_train.progress import say, track
from pocketderm_train.run import dataset_of, is_run, recipe_of

Precision = Literal["float32", "int8-weights", "int8"]


@dataclass(frozen=True)
class Exported:
    outcomes: list[Outcome]
    """One for each format. Those with a `refusal` were not written."""
    checked_on: str


def export(
    source: str | Path,
    out: str | Path,
    formats: Sequence[str] | None = None,
    precision: Precision = "int8-weights",
    *,
    data: Path | None = None,
    overwrite: bool = False,
) -> Exported:
    """Convert, check, and only then move into `out`, each format and the test vectors."""
    if precision not in get_args(Precision):
        raise ExportError(f"no precision {precision!r}; choose from {get_args(Precision)}")
    out, names = Path(out), _convertible(formats)
    folder = _student_folder(source)
    student = CalibratedStudent.load(folder)
    dataset = _photos_at_hand(folder, data)
    val = _read_val(dataset, student.description.input_size) if dataset else []
    if precision != "int8":
        description = dataclasses.replace(student.description, precision=precision)
        form = dataclasses.replace(student, description=description)
    elif dataset:
        _refuse_other_model(out, None, overwrite)  # before the slow part
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
            form = to_full_int8(student, dataset, recipe_of(folder), Path(cache))
    else:
        raise ExportError(
            f"{source}: full int8 is fine-tuned and calibrated on a run's photos, and none are "
            "at hand: export a run, or use --precision int8-weights"
        )
    _refuse_other_model(out, form.description.model_id, overwrite)

    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=out) as temporary:
        draft = Path(temporary)
        generated = write_vectors(form, draft / VECTORS)
        photos = val or generated
        labels = [sample.label for sample in dataset.split("val")] if dataset else None
        exam = Exam(photos, [student.as_model().judge(photo) for photo in photos], labels)
        outcomes = [_convert(name, form, draft, exam) for name in names]
        if passed := [FORMATS[o.format].file_name for o in outcomes if not o.refusal]:
            _publish([VECTORS, *passed], draft, out)
    if any(not outcome.refusal for outcome in outcomes):
        say(f"Wrote {out}. Terms: {student.description.terms}")
    return Exported(outcomes, f"{len(photos)} {'val photos' if val else 'generated pictures'}")


def _convertible(asked: Sequence[str] | None) -> list[str]:
    """A format that can't be made here is an error if asked for by name, and skipped if not."""
    names = []
    for name in dict.fromkeys(FORMATS if asked is None else asked):
        if name not in FORMATS:
            raise ExportError(f"no format {name!r}; choose from {', '.join(FORMATS)}")
        if not (reason := obstacle(name)):
            names.append(name)
        elif asked is None:
            say(f"Skipped {name}: {reason}")
        else:
            raise ExportError(f"can't export {name}: {reason}")
    if not names:
        raise ExportError("no format can be exported here")
    return names


def _student_folder(source: str | Path) -> Path:
    folder = folder_or_bundled(source) if isinstance(source, str) else source
    if not (folder / STUDENT_FILE).is_file():
        raise ExportError(
            f"{source}: not a run (it has no {STUDENT_FILE}), "
            f"nor a bundled model ({', '.join(bundled_models())})"
        )
    return folder


def _photos_at_hand(folder: Path, data: Path | None) -> Dataset | None:
    if not is_run(folder):
        if data:
            raise ExportError(f"{folder} has no record of its photos, so --data can't be used")
        return None
    dataset = dataset_of(folder, data)
    if dataset.root.is_dir():
        return dataset
    say(f"The run's photos are not at {dataset.root}. To check on them too, give --data")
    return None


def _read_val(dataset: Dataset, side: int) -> list[Photo]:
    paths = dataset.paths(dataset.split("val"))
    try:
        return [read_photo(path, side) for path in track(paths, len(paths), "Reading val photos")]
    except PhotoError as error:
        raise ExportError(f"{error}; if the run's photos have moved, give --data") from error


def _refuse_other_model(out: Path, model_id: str | None, overwrite: bool) -> None:
    names = [VECTORS, *(form.file_name for form in FORMATS.values())]
    if overwrite or not any((out / name).exists() for name in names):
        return
    try:
        present = read_index(out / VECTORS).get("model_id")
    except ModelError:
        present = None
    if model_id is None or present != model_id:
        raise ExportError(f"{out} holds another model: choose another --out, or give --overwrite")


def _convert(name: str, student: CalibratedStudent, draft: Path, exam: Exam) -> Outcome:
    say(f"Converting to {name} and checking it")
    path = draft / FORMATS[name].file_name
    try:
        with silenced():
            FORMATS[name].write(student, path)
        return examine(name, path, exam)
    except (OSError, ModuleNotFoundError):
        raise
    except Exception as error:  # converters' errors share no base
        cause = " ".join(str(error).split())[:300]
        raise ExportError(
            f"{student.description.network} can't be exported as {name} ({cause}): "
            "leave it out with --format, or train another student network"
        ) from error


def _publish(names: Sequence[str], draft: Path, out: Path) -> None:
    for name in names:
        if (out / name).is_dir():  # a rename can't replace a folder
            shutil.move(out / name, draft / f"replaced-{name}")
        (draft / name).replace(out / name)
