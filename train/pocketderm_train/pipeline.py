"""Photos to a calibrated student, step by step."""

import math
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch

from pocketderm import Description
from pocketderm_train import loop, run
from pocketderm_train.about import About
from pocketderm_train.batches import Batches
from pocketderm_train.calibrated import CalibratedStudent, identify
from pocketderm_train.calibration import calibrate
from pocketderm_train.classes import balancing_weights
from pocketderm_train.cost import count_macs, count_parameters
from pocketderm_train.dataset import read_dataset
from pocketderm_train.decision import Decision
from pocketderm_train.errors import RecipeError
from pocketderm_train.losses import Objective, Setting
from pocketderm_train.photos import Photos, prepare_photos
from pocketderm_train.progress import say
from pocketderm_train.recipe import Recipe
from pocketderm_train.rounding import fold_batch_norm, round_convolutions
from pocketderm_train.student import Student
from pocketderm_train.teachers import consult

_MIN_SIDE_SHARE = 0.6  # of the input size; a smaller photo is mostly interpolation


def train(
    data: Path,
    out: Path,
    recipe: Recipe,
    *,
    outliers: Path | None = None,
    about: About | None = None,
    report: Callable[[Path], None] | None = None,
) -> CalibratedStudent:
    """Train, round and calibrate a student, and write its run to `out`.

    `report` may add files to the finished run before it appears under its name.
    """
    about = about or About()
    dataset = read_dataset(data)
    if strangers := about.display_names.keys() - {sample.label for sample in dataset.samples}:
        raise RecipeError(f"display_names has {sorted(strangers)}, which the data has no label for")
    with run.building(out) as (folder, cache), torch.random.fork_rng(devices=[]):
        side = recipe.student.input_size
        photos = prepare_photos(dataset, outliers, side, recipe.seed, cache)
        _announce(photos)
        run.claim_cache(cache, recipe, photos.digest())
        student, history = _distil(photos, recipe, cache)

        # Rounding comes first, so that the thresholds are fitted on the very function that ships.
        fold_batch_norm(student.backbone, torch.zeros(1, side, side, 3))
        round_convolutions(student)
        decision = Decision(student, photos.classes.membership(), recipe.calibration.novelty_rank)
        thin = calibrate(decision.eval(), photos, recipe.calibration)

        description = _describe(decision, thin, photos, recipe, about, out.resolve().name)
        CalibratedStudent(decision, description).save(folder)
        run.write_record(folder, recipe, photos.dataset, history, [*photos.cache.errors.values()])
        del photos  # Windows won't delete a mapped file
        if report:
            report(folder)
    return CalibratedStudent.load(out)


def _announce(photos: Photos) -> None:
    for label in photos.classes.labels:
        counts = Counter(sample.split for sample in photos.dataset.samples if sample.label == label)
        say(f"{label}: {counts['train']} train, {counts['val']} val, {counts['test']} test")


def _distil(photos: Photos, recipe: Recipe, cache: Path) -> tuple[Student, loop.History]:
    loop.seed(recipe.seed)
    plan, samples = recipe.student, photos.dataset.split("train")
    student = Student(
        plan.network,
        plan.input_size,
        len(photos.classes.conditions),
        pretrained=plan.pretrained,
        dropout=plan.dropout,
    )
    large = photos.for_cropping(cache, max((t.input_size for t in recipe.teachers), default=0))
    conditions = photos.classes.condition_indices(samples)
    weights = balancing_weights(samples, recipe.schedule.balance)
    lessons = None
    if recipe.teachers:
        lessons = consult(recipe.teachers, large.pixels, conditions, weights, cache)
    per_epoch = math.ceil(len(samples) / recipe.schedule.batch_size)
    batches = Batches(
        recipe, large.pixels, conditions, weights, per_epoch, lessons, student.map_size
    )
    loop.seed(recipe.seed)
    setting = Setting(recipe.loss, student.width, batches.draw(), photos.classes.membership())
    checkpoint = cache / run.CHECKPOINT
    history = loop.fit(student, Objective(setting), batches, checkpoint, "Training the student")
    return student, history


def _describe(
    decision: Decision,
    thin: tuple[str, ...],
    photos: Photos,
    recipe: Recipe,
    about: About,
    name: str,
) -> Description:
    side, labels, points = recipe.student.input_size, photos.classes.labels, recipe.calibration
    val = photos.dataset.paths(photos.dataset.split("val"))
    short_sides = [photos.cache.entries[path].short_side for path in val]
    smallest = int(np.quantile(short_sides, points.retake_rate / 10, method="lower"))
    return Description(
        name=about.name or name,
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
        network=recipe.student.network,
        precision="int8-weights",
        parameters=count_parameters(decision),
        macs=count_macs(decision, torch.zeros(1, side, side, 3, dtype=torch.uint8)),
        credits=tuple(about.credits),
        terms=about.terms,
    )
