import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_OFFLINE"] = "1"  # no test downloads anything

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import pocketderm
from pocketderm_export.drawings import PATTERNS, draw_skin
from pocketderm_train.recipe_files import read_recipe

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent

# Small, and from random weights, so that it trains in seconds and offline.
TINY_RECIPE = """
extends = "quick"
[student]
network = "mobilenetv4_conv_small_035"
input_size = 64
pretrained = false
[[teachers]]
network = "test_resnet"
input_size = 64
pretrained = false
[schedule]
epochs = {epochs}
learning_rate = 3e-3
[augmentation]
min_crop_area = 0.8
[loss]
labels = 1
teacher_logits = 0.1
teacher_features = 0.1
teacher_map = 0.1
"""


@pytest.fixture(scope="session")
def repo():
    return ROOT


@pytest.fixture(scope="session")
def real_photos():
    folder = Path(os.environ.get("POCKETDERM_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip(f"no real photos at {folder}; POCKETDERM_DATA names their folder")
    return folder


@pytest.fixture(scope="session")
def cli():
    def run(*arguments, under=(), **options):
        command = [*under, sys.executable, "-m", "pocketderm_cli", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, **options)

    return run


@pytest.fixture(scope="session")
def wiretap():
    """What to put before a command to log, and refuse, each of its attempts to connect or send.

    It sees native code and child processes too. The command loses this process's own guards.
    """

    def prefix(log):
        if not shutil.which("strace"):
            return []
        calls = "connect,sendmmsg"
        return [
            *("env", "-u", "ORT_DISABLE_TELEMETRY", "-u", "HF_HUB_OFFLINE"),
            *("strace", "-f", "--seccomp-bpf", "-I", "2", "-o", str(log)),
            *("-e", f"trace=execve,sendto,sendmsg,{calls}", "-e", f"inject={calls}:error=EACCES"),
        ]

    return prefix


@pytest.fixture(scope="session")
def rash():
    return pocketderm.load("rash")


@pytest.fixture(scope="session")
def drawn_photo(tmp_path_factory):
    path = tmp_path_factory.mktemp("photo") / "spots.jpg"
    draw_skin("spots", (640, 480)).save(path)
    return path


@pytest.fixture(scope="session")
def draw_classes():
    def draw(folder, count):
        for number, pattern in enumerate(PATTERNS):
            (folder / pattern).mkdir(parents=True)
            for index in range(count):
                picture = draw_skin(pattern, (96, 80), 1000 * number + index)
                picture.save(folder / pattern / f"{index}.png")
        return folder

    return draw


@pytest.fixture(scope="session")
def tiny_recipe(tmp_path_factory):
    def write(epochs):
        path = tmp_path_factory.mktemp("recipe") / "tiny.toml"
        path.write_text(TINY_RECIPE.format(epochs=epochs))
        return path

    return write


@pytest.fixture(scope="session")
def trained(tmp_path_factory, cli, draw_classes, tiny_recipe):
    """A run made by the command, on drawings in a folder per class."""
    folder = tmp_path_factory.mktemp("trained")
    draw_classes(folder / "data", 200)
    (folder / "data" / "ring" / "broken.jpg").write_bytes(b"<html>")
    done = cli("train", "data", "--out", "run", "--recipe", tiny_recipe(25), cwd=folder)
    assert done.returncode == 0, done.stderr
    return folder / "run"


@pytest.fixture(scope="session")
def exported(trained, cli, wiretap):
    """That run in every format, and what the command printed."""
    tapped = wiretap(trained.parent / "export.log")
    done = cli("export", trained, "--out", trained.parent / "files", under=tapped)
    assert done.returncode == 0, done.stderr
    return trained.parent / "files", done


TINY = [
    "student.input_size=64",
    "student.pretrained=false",
    "schedule.batch_size=8",
    "schedule.epochs=2",
]
TINY_ENSEMBLE = [
    "ensemble.networks=['test_resnet', 'test_efficientnet']",
    "ensemble.pretrained=false",
    "ensemble.schedule.epochs=1",
]


@pytest.fixture(scope="session")
def tiny():
    """A built-in recipe's method, on networks that train in a moment and offline."""

    def scale(name, *settings):
        recipe = read_recipe(name)
        own = [] if recipe.student.network == "ensemble" else ["student.network=test_resnet"]
        scaled = [*own, *TINY, *(TINY_ENSEMBLE if recipe.ensemble else [])]
        if recipe.teachers:
            scaled.append("teachers=[{network='test_vit', input_size=64, pretrained=false}]")
        return read_recipe(name, small=True, settings=[*scaled, *settings])

    return scale


@pytest.fixture(scope="session")
def long_tail(tmp_path_factory, draw_classes):
    """Drawings: 30 of spots, 20 of a ring and 10 of a band."""
    folder = draw_classes(tmp_path_factory.mktemp("long_tail") / "data", 30)
    for label, count in {"ring": 20, "band": 10}.items():
        for index in range(count, 30):
            (folder / label / f"{index}.png").unlink()
    return folder
