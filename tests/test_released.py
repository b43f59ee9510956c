"""What an earlier release wrote still opens, and still gives its answers."""

from pathlib import Path

import pytest

import pocketderm
from pocketderm.vectors import verify
from pocketderm_train import run
from pocketderm_train.calibrated import CalibratedStudent, identify

RELEASED = Path(__file__).parent / "released"


@pytest.mark.parametrize("file", ["model.tflite", "model.onnx", "student.safetensors"])
def test_a_model_passes_the_vectors_that_it_was_exported_with(file):
    folder = RELEASED / "format-1"
    is_student = file == "student.safetensors"
    model = (
        CalibratedStudent.load(folder).as_model() if is_student else pocketderm.load(folder / file)
    )
    assert [check for check in verify(model, folder / "vectors") if check.faults] == []


def test_a_student_keeps_the_photo_check_that_it_was_calibrated_with():
    assert CalibratedStudent.load(RELEASED / "format-1").decision.checks.metering == "whole"


def test_a_run_opens():
    folder = RELEASED / "format-1-run"
    student = CalibratedStudent.load(folder)
    assert identify(student.decision) == student.description.model_id
    assert run.recipe_of(folder).student == student.blueprint.members[0]
    assert {sample.label for sample in run.dataset_of(folder).samples} == {"band", "ring", "spots"}
    assert run.outliers_of(folder) == []
