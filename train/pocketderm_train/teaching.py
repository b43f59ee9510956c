"""A recipe's networks, trained: its teachers first, then its student."""

from pathlib import Path
from typing import NamedTuple

import safetensors.torch
import torch

from pocketderm_train import loop
from pocketderm_train.batches import Batches
from pocketderm_train.blueprint import build_student
from pocketderm_train.course import Course
from pocketderm_train.faculty import Faculty
from pocketderm_train.losses import Setting
from pocketderm_train.machine import Machine
from pocketderm_train.objective import Objective
from pocketderm_train.progress import say
from pocketderm_train.recipe import ENSEMBLE, Recipe
from pocketderm_train.seeding import Stream, seed
from pocketderm_train.shelf import place_on, shelving
from pocketderm_train.student import Student
from pocketderm_train.teachers import consult
from pocketderm_train.validation import validate


class Taught(NamedTuple):
    members: list[Student]
    """The student, or the ensemble's networks where they stand in for it."""
    history: loop.History
    teachers: dict[str, dict[str, float]]
    """Each fine-tuned teacher's figures on `val`."""


def teach(
    recipe: Recipe,
    course: Course,
    machine: Machine,
    cache: Path,
    shelf: Path,
    role: str = "student",
) -> Taught:
    """Train what `recipe` asks for. Checkpoints go to `cache`, and teachers to `shelf`."""
    tuned = [_tuned(member, course, machine, cache, shelf) for member in recipe.members()]
    on_val = machine.once(lambda: [validate(t.to(machine.device), course, machine) for t in tuned])
    figures = {m.student.network: f for m, f in zip(recipe.members(), on_val, strict=True)}
    if recipe.student.network == ENSEMBLE:
        return Taught([teacher.cpu() for teacher in tuned], [], figures)

    faculty = None
    if recipe.ensemble:
        ranks = sorted(range(len(tuned)), key=lambda k: on_val[k]["val_accuracy"])
        ranked = [tuned[k].to(machine.device) for k in ranks]
        faculty = Faculty(ranked, recipe.ensemble.target, recipe.schedule.epochs)
    lessons = consult(recipe, course, shelf, machine) if recipe.teachers else None

    plan, membership = recipe.student, course.classes.membership()
    seed(recipe.seed, Stream.WEIGHTS)
    student = build_student(plan, len(membership), pretrained=plan.pretrained)
    batches = Batches(recipe, course, machine, lessons, student.map_size)
    setting = Setting(recipe.loss, student, batches[0], membership)
    seed(recipe.seed, Stream.WEIGHTS, 1)
    objective = Objective.of(setting, recipe.noise, faculty)
    checkpoint = cache / f"{role}-{plan.network}.checkpoint"
    doing = f"Training the {role} {plan.network}"
    return Taught(
        [student], loop.fit(student, objective, batches, machine, checkpoint, doing), figures
    )


def _tuned(recipe: Recipe, course: Course, machine: Machine, cache: Path, shelf: Path) -> Student:
    """A fine-tuned teacher, from the shelf if an earlier run left it there."""
    plan, course = recipe.student, course.without_outliers()
    photos = f"{course.digest} {course.pixels.shape}"
    file = place_on(shelf, plan.network, [recipe.model_dump(), photos], ".safetensors")
    if machine.once(file.exists):
        say(f"Reusing the teacher {file}")
    else:
        (trained,) = teach(recipe, course, machine, cache, shelf, "teacher").members
        machine.once(lambda: _shelve(trained, file))
    teacher = build_student(plan, len(course.classes.conditions), pretrained=False)
    teacher.load_state_dict(safetensors.torch.load_file(file))
    return teacher.eval().to(memory_format=torch.channels_last)


def _shelve(teacher: Student, file: Path) -> None:
    tensors = {name: tensor.contiguous() for name, tensor in teacher.state_dict().items()}
    with shelving(file) as draft:
        draft.write_bytes(safetensors.torch.save(tensors))
