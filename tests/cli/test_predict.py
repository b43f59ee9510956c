import csv
import io
import json
import shutil
import subprocess
import sys

import pytest
from PIL import Image

FIELDS = ["file", "verdict", "label", "candidates", "probabilities", "novelty", "problems"]


@pytest.fixture
def folder(tmp_path, drawn_photo):
    (tmp_path / "more").mkdir()
    shutil.copy(drawn_photo, tmp_path / "a.jpg")
    (tmp_path / "b.jpg").write_text("<html>")
    (tmp_path / "notes.txt").write_text("not a photo")
    shutil.copy(drawn_photo, tmp_path / "more" / "a.jpg")
    return tmp_path


@pytest.mark.parametrize("engine", ["litert", "onnx"])
def test_a_bad_file_gets_its_own_error(cli, folder, rash, engine):
    done = cli("predict", ".", "gone.jpg", "--json", "--engine", engine, cwd=folder)
    first, bad, second, gone = map(json.loads, done.stdout.splitlines())
    assert (done.returncode, done.stderr) == (1, "")
    assert list(first) == list(second) == FIELDS
    assert first["probabilities"] == pytest.approx(
        rash.predict(folder / "a.jpg").probabilities, abs=1e-4
    )
    assert (bad["file"], list(bad)) == ("b.jpg", ["file", "error"])
    assert bad["error"].startswith("not a photo")
    assert gone["error"].startswith("No such file")


def test_text_advises_and_shows_no_rejected_guess(cli, rash):
    done = cli("predict", rash.path.parent / "vectors")
    text = " ".join(done.stdout.split())
    assert done.returncode == 0
    for words in ("It is not a diagnosis", rash.description.expects, "72 hours", "too dark"):
        assert words in text
    rejected = [
        line for line in done.stdout.splitlines() if ": unknown" in line or ": retake" in line
    ]
    assert rejected
    assert "%" not in "".join(rejected)


def test_csv_keeps_a_formula_as_text(cli, drawn_photo, tmp_path):
    shutil.copy(drawn_photo, tmp_path / "=1+1,é.jpg")
    (row,) = csv.DictReader(io.StringIO(cli("predict", ".", "--csv", cwd=tmp_path).stdout))
    assert row["file"] == "'=1+1,é.jpg"
    assert sum(float(row[column]) for column in row if column.startswith("p_")) == pytest.approx(1)


def test_heat_maps_never_replace_each_other(cli, folder):
    cli("predict", ".", "--heatmaps", "maps", cwd=folder)
    maps = sorted((folder / "maps").iterdir())
    assert [file.name for file in maps] == ["a.jpg.2.heatmap.png", "a.jpg.heatmap.png"]
    assert Image.open(maps[0]).size == (640, 480)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["predict"], 2, "Missing argument"),
        (["predict", "x", "--json", "--csv"], 2, "not both"),
        (["predict", "x", "--model", "mole"], 1, "nor a bundled model"),
        (["predict", "."], 1, "no photos in this folder"),
        (["export", "rash", "--out", "x", "--format", "pb"], 2, "choose from onnx, tflite, coreml"),
    ],
)
def test_exit_status(cli, tmp_path, arguments, status, message):
    done = cli(*arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (status, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "pocketderm_cli", "export", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--precision" in done.stdout
    assert "numpy" not in done.stderr
