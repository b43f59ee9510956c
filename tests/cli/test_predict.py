import csv
import io
import json
import os
import re
import shutil
import subprocess
import sys

import pytest
from PIL import Image

import pocketderm
from pocketderm.text import inert
from pocketderm_cli.main import app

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


def test_a_lesion_result_never_reassures(cli):
    vectors = pocketderm.load("lesion").path.parent / "vectors"
    text = " ".join(cli("predict", vectors, "--model", "lesion").stdout.split())
    assert "This could be a skin cancer" in text
    assert not re.search("benign|harmless|nothing to worry", text, re.IGNORECASE)


def test_csv_keeps_a_formula_as_text(cli, drawn_photo, tmp_path):
    shutil.copy(drawn_photo, tmp_path / "=1+1,é.jpg")
    (row,) = csv.DictReader(io.StringIO(cli("predict", ".", "--csv", cwd=tmp_path).stdout))
    assert row["file"] == "'=1+1,é.jpg"
    assert sum(float(row[column]) for column in row if column.startswith("p_")) == pytest.approx(1)


@pytest.mark.parametrize("text", ["=1", " +1", "a;=1", 'a;"@b', "a\t-1", "\uff1d1"])
def test_no_cell_is_a_formula_wherever_a_spreadsheet_splits(text):
    cells = re.split("[;\t]", inert(text))
    assert cells[-1].startswith("'")
    assert inert("arm-1=a;b.jpg") == "arm-1=a;b.jpg"


def test_names_in_any_script_survive_a_narrow_code_page(cli, drawn_photo, tmp_path):
    names = ["рука.jpg", "يد.jpg", "手 🖐.jpg"]
    for name in names:
        shutil.copy(drawn_photo, tmp_path / name)
    narrow = {"env": os.environ | {"PYTHONIOENCODING": "cp1252"}, "encoding": "utf-8"}
    table = cli("predict", ".", "--csv", cwd=tmp_path, **narrow).stdout
    assert [row["file"] for row in csv.DictReader(io.StringIO(table))] == names
    lines = cli("predict", ".", "--json", cwd=tmp_path, **narrow).stdout.splitlines()
    assert [json.loads(line)["file"] for line in lines] == names
    assert cli("predict", ".", cwd=tmp_path, **narrow).returncode == 0


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no EPIPE")
def test_a_closed_pipe_ends_it_quietly(drawn_photo):
    command = [sys.executable, "-m", "pocketderm_cli", "predict", "--json", *[drawn_photo] * 2000]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert json.loads(process.stdout.readline())["verdict"]
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 1)


@pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux's limit on a process's memory")
def test_the_limits_hold_in_a_gigabyte(cli, tmp_path):
    Image.new("L", (16320, 12240), 90).save(tmp_path / "200mp.jpg")
    Image.new("1", (20000, 20000)).save(tmp_path / "bomb.png", compress_level=1)
    with (tmp_path / "long.jpg").open("wb") as file:
        file.truncate(2**33)
    Image.new("RGB", (1, 1)).save(tmp_path / "point.png")
    Image.new("RGB", (30000, 200), "tan").save(tmp_path / "wide.jpg")
    under = ["env", "OMP_NUM_THREADS=1", "prlimit", f"--data={2**30}"]
    done = cli("predict", ".", "--json", "--workers", 2, cwd=tmp_path, under=under)
    huge, bomb, long, point, wide = map(json.loads, done.stdout.splitlines())
    assert (huge["verdict"], wide["verdict"], point["verdict"]) == ("retake",) * 3
    assert "too many pixels" in bomb["error"]
    assert "over the limit of 200 MB" in long["error"]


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


@pytest.mark.parametrize("option", ["--help", "--wrong"])
@pytest.mark.parametrize("name", app.list_commands(None))
def test_help_and_usage_errors_load_nothing_heavy(name, option):
    command = [sys.executable, "-X", "importtime", "-m", "pocketderm_cli", name, option]
    done = subprocess.run(command, capture_output=True, text=True)
    assert f"Usage: pocketderm {name}" in done.stdout + done.stderr
    assert "numpy" not in done.stderr
