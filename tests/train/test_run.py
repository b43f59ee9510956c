import csv
import json
import math
import shutil
import subprocess
import sys
import time

import pytest

from pocketderm import ModelError
from pocketderm_train import loop
from pocketderm_train.calibrated import CalibratedStudent, identify
from pocketderm_train.errors import RecipeError, RunError
from pocketderm_train.pipeline import train
from pocketderm_train.recipe_files import read_recipe
from pocketderm_train.run import dataset_of, outliers_of


@pytest.fixture
def data(tmp_path, draw_classes):
    return draw_classes(tmp_path / "data", 10)


def test_a_run_holds_its_record(trained):
    assert sorted(file.name for file in trained.iterdir()) == [
        "history.csv",
        "report.html",
        "report.json",
        "run.json",
        "student.safetensors",
    ]
    (left_out,) = json.loads((trained / "run.json").read_text())["audit"]["left_out"]
    assert (left_out["image"], left_out["reason"]) == ("ring/broken.jpg", "unreadable")
    assert "patients may" in (trained / "report.html").read_text(encoding="utf-8")
    assert not trained.with_name("run.partial").exists()


def test_an_existing_run_is_left_alone(trained, data, tiny_recipe):
    before = (trained / "student.safetensors").read_bytes()
    with pytest.raises(RunError, match="already exists"):
        train(data, trained, read_recipe(tiny_recipe(1)))
    assert (trained / "student.safetensors").read_bytes() == before


def test_an_interrupted_run_resumes_to_the_same_student(data, tiny_recipe, tmp_path, monkeypatch):
    recipe = read_recipe(tiny_recipe(4))
    whole = train(data, tmp_path / "whole", recipe)
    assert whole.description.labels_without_guarantee == ("band", "ring", "spots")

    steps, rate_factor = [], loop.rate_factor

    def interrupt_once(decay, step, total):
        steps.append(step)
        if steps == [0, 1, 2]:
            raise KeyboardInterrupt
        return rate_factor(decay, step, total)

    monkeypatch.setattr(loop, "rate_factor", interrupt_once)
    with pytest.raises(KeyboardInterrupt):
        train(data, tmp_path / "run", recipe)
    assert not (tmp_path / "run").exists()
    with pytest.raises(RunError, match="different recipe"):
        train(data, tmp_path / "run", read_recipe(tiny_recipe(5)))
    (data / "ring" / "0.png").rename(tmp_path / "0.png")
    with pytest.raises(RunError, match="different data"):
        train(data, tmp_path / "run", recipe)
    (tmp_path / "0.png").rename(data / "ring" / "0.png")

    resumed = train(data, tmp_path / "run", recipe)
    assert steps == [0, 1, 2, 2, 3]
    assert identify(resumed.decision) == identify(whole.decision)


def test_a_teacher_sees_each_photo_once_whatever_the_split(data, tiny_recipe, tmp_path):
    def records():
        return {f: f.stat().st_mtime_ns for f in tmp_path.glob("pocketderm-teachers/*/*.npy")}

    taught = []
    for seed in (0, 1):
        earlier, out = records(), tmp_path / f"run-{seed}"
        train(data, out, read_recipe(tiny_recipe(1), settings=[f"seed={seed}"]))
        taught.append({sample.image for sample in dataset_of(out).split("train")})
    assert taught[0] != taught[1]
    assert earlier.items() <= records().items()
    assert len(records()) == len(taught[0] | taught[1])


def test_collages_stand_in_for_outliers(data, tiny_recipe, tmp_path):
    recipe = read_recipe(tiny_recipe(1), settings=["schedule.collages=5"])
    train(data, tmp_path / "run", recipe)
    (epoch,) = csv.DictReader((tmp_path / "run" / "history.csv").read_text().splitlines())
    assert float(epoch["outliers"]) >= 0.25 * math.log(3)  # its weight × the least it can be
    assert outliers_of(tmp_path / "run") == []


@pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX's limit on file size")
def test_a_full_disk_and_a_kill_lose_nothing(data, tmp_path, tiny):
    import resource

    recipe = tiny("kde-ct", "schedule.epochs=30")
    whole = train(data, tmp_path / "whole" / "run", recipe)
    script = (
        "import sys; from pocketderm_train import pipeline, recipe;"
        "pipeline.train(*sys.argv[1:3], recipe.Recipe.model_validate_json(sys.argv[3]))"
    )
    command = [sys.executable, "-c", script, data, tmp_path / "run", recipe.model_dump_json()]
    checkpoint = tmp_path / "run.partial/cache/student-test_resnet.checkpoint"
    with subprocess.Popen(command) as process:
        while process.poll() is None and not checkpoint.exists():
            time.sleep(0.01)
        process.kill()
    assert not (tmp_path / "run").exists()

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (checkpoint.stat().st_size // 2, limits[1]))
    try:
        with pytest.raises(OSError, match="File too large"):
            train(data, tmp_path / "run", recipe)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert checkpoint.exists()
    assert identify(train(data, tmp_path / "run", recipe).decision) == identify(whole.decision)


def test_missing_weights_are_named_and_never_replaced_by_random_ones(data, tmp_path, tiny_recipe):
    recipe = read_recipe(tiny_recipe(1))
    absent = {"network": "test_byobnet.r160_in1k", "pretrained": True}
    recipe = recipe.model_copy(update={"student": recipe.student.model_copy(update=absent)})
    with pytest.raises(RecipeError, match=r"download huggingface\.co/timm/test_byobnet\.r160_in1k"):
        train(data, tmp_path / "run", recipe)
    assert list(tmp_path.glob("run*")) == []


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda data: data[:-9], "not a whole"),
        (lambda data: data[:-1] + bytes([data[-1] ^ 1]), "damaged"),
        (lambda data: data.replace(b'format\\": 1', b'format\\": 2'), "newer format"),
    ],
)
def test_a_bad_student_file(trained, tmp_path, change, cause):
    file = shutil.copytree(trained, tmp_path / "run") / "student.safetensors"
    file.write_bytes(change(file.read_bytes()))
    with pytest.raises(ModelError, match=cause):
        CalibratedStudent.load(file.parent)
