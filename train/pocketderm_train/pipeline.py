"""Photos to a calibrated student, step by step."""

import contextlib
import dataclasses
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch

from pocketderm import Description
from pocketderm_train import run
from pocketderm_train.about import About
from pocketderm_train.blueprint import Blueprint
from pocketderm_train.calibrated import CalibratedStudent, identify
from pocketderm_train.calibration import calibrate
from pocketderm_train.cost import count_macs, count_parameters
from pocketderm_train.course import Course, course_of, photos_for
from pocketderm_train.dataset import Dataset, read_dataset
from pocketderm_train.decision import Decision
from pocketderm_train.errors import RecipeError
from pocketderm_train.machine import claim_machine
from pocketderm_train.photos import Photos
from pocketderm_train.recipe import Recipe
from pocketderm_train.recipe_files import read_recipe
from pocketderm_train.rounding import round_convolutions
from pocketderm_train.shelf import DEFAULT_SHELF
from pocketderm_train.teaching import Taught, teach
from pocketderm_train.weights import fetch_weights

_MIN_SIDE_SHARE = 0.6  # of the input size; a smaller photo is mostly interpolation


def train(
    data: str | Path | Dataset,
    out: str | Path,
    recipe: Recipe | None = None,
    *,
    outliers: str | Path | None = None,
    about: About | None = None,
    teachers: str | Path | None = None,
    device: str | None = None,
    report: Callable[[Path], object] | None = None,
) -> CalibratedStudent:
    """Audit the photos; train, round and calibrate a student; and write its run to `out`.

    `teachers` is the folder that keeps teachers between runs, by default one beside `out`.
    `report` may add files to the finished run before it appears under its name.
    Under torchrun, every process makes the same call.
    """
    folder, recipe, about = Path(out).resolve(), recipe or read_recipe(), about or About()
    about = about.model_copy(update={"name": about.name or folder.name})
    shelf = Path(teachers).resolve() if teachers else folder.parent / DEFAULT_SHELF
    with claim_machine(device) as machine, contextlib.ExitStack() as closing:
        job = _Job(recipe, about, closing)
        strays = Path(outliers) if outliers else None
        course, cache = machine.once(lambda: job.prepare(data, Path(out), strays))
        taught = teach(recipe, course, machine, cache, shelf)
        machine.once(lambda: job.finish(taught, course, str(machine), report))
    return CalibratedStudent.load(folder)


@dataclasses.dataclass
class _Job:
    """The steps before and after the loop, which one process takes for all."""

    recipe: Recipe
    about: About
    closing: contextlib.ExitStack

    def prepare(
        self, data: str | Path | Dataset, out: Path, outliers: Path | None
    ) -> tuple[Course, Path]:
        dataset = data if isinstance(data, Dataset) else read_dataset(Path(data))
        if strangers := self.about.display_names.keys() - {s.label for s in dataset.samples}:
            raise RecipeError(
                f"display_names has {sorted(strangers)}, which the data has no label for"
            )
        self._files, cache = self.closing.enter_context(run.building(out))
        fetch_weights(self.recipe)
        self._photos = photos_for(self.recipe, dataset, outliers, cache)
        run.claim_cache(cache, self.recipe, self._photos.digest())
        return course_of(self.recipe, self._photos, cache), cache

    def finish(
        self, taught: Taught, course: Course, machine: str, report: Callable[[Path], object] | None
    ) -> None:
        recipe, blueprint = self.recipe, Blueprint.of(self.recipe)
        # Rounding comes first, so that the thresholds are fitted on the very function that ships.
        decision = blueprint.decision(taught.members, course.classes.membership())
        round_convolutions(decision)
        thin = calibrate(decision, self._photos, recipe.calibration)

        description = _describe(decision, blueprint, thin, self._photos, recipe, self.about)
        CalibratedStudent(decision, description, blueprint).save(self._files)
        facts = {"machine": machine, "subsets": course.subsets, "teachers": taught.teachers}
        run.write_record(self._files, recipe, self._photos, taught.history, facts)
        del self._photos  # Windows won't delete a mapped file
        if report:
            report(self._files)
        self.closing.close()


def _describe(
    decision: Decision,
    blueprint: Blueprint,
    thin: tuple[str, ...],
    photos: Photos,
    recipe: Recipe,
    about: About,
) -> Description:
    side, labels, points = recipe.student.input_size, photos.classes.labels, recipe.calibration
    val = photos.dataset.paths(photos.dataset.split("val"))
    short_sides = [photos.cache.entries[path].short_side for path in val]
    smallest = int(np.quantile(short_sides, points.retake_rate / 10, method="lower"))
    return Description(
        name=about.name,
        model_id=identify(decision),
        labels=labels,
        display_names=tuple(about.display_names.get(label, label) for label in labels),
        expects=about.expects,
        input_size=side,
        min_side=min(round(_MIN_SIDE_SHARE * side), smallest),
        heatmap_size=decision.student.map_size,
        retake_rate=points.retake_rate,
        known_pass_rate=points.known_pass_rate,
        coverage=points.coverage,
        labels_without_guarantee=thin,
        network=" + ".join(member.network for member in blueprint.members),
        precision="int8-weights",
        parameters=count_parameters(decision),
        macs=count_macs(decision, torch.zeros(1, side, side, 3, dtype=torch.uint8)),
        credits=tuple(about.credits),
        terms=about.terms,
    )
