"""The plain install, outside the checkout. It needs a package index, or uv's cache."""

import json
import os
import subprocess
import sys
import zipfile

import pytest


def run(*command, **options):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)


def uv(*arguments):
    done = run(sys.executable, "-m", "uv", *arguments)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_predicts_without_torch(source, repo, tmp_path, drawn_photo, rash):
    if source == "wheel":
        uv("build", repo, "--out-dir", tmp_path)  # by way of the source distribution
        (requirement,) = tmp_path.glob("*.whl")
        assert requirement.stat().st_size < 15e6
        files = zipfile.ZipFile(requirement).namelist()
        assert {f"{f.split('/')[0]}/py.typed" for f in files if f.endswith(".py")} <= set(files)
    elif (repo / ".git").exists():
        requirement = f"pocketderm @ git+{repo.resolve().as_uri()}"
    else:
        pytest.skip("this copy is not a git checkout")
    environment = tmp_path / "env"
    scripts = environment / ("Scripts" if os.name == "nt" else "bin")
    uv("venv", environment, "--python", sys.executable)
    uv("pip", "install", "--python", environment, "-c", repo / "requirements.lock", requirement)
    uv("pip", "check", "--python", environment)

    done = run(scripts / "pocketderm", "predict", drawn_photo, "--json", cwd=tmp_path)
    assert json.loads(done.stdout)["novelty"] == pytest.approx(rash.predict(drawn_photo).novelty)
    assert run(scripts / "pocketderm", "verify", "rash", "lesion", cwd=tmp_path).returncode == 0
    for extra, arguments in {
        "train": ["train", ".", "--out", "run"],
        "export": ["export", "rash", "--out", "files"],
        "demo": ["demo"],
        "bench": ["benchmark"],
        "onnx": ["predict", drawn_photo, "--engine", "onnx"],
    }.items():
        done = run(scripts / "pocketderm", *arguments, cwd=tmp_path)
        assert done.returncode == 1
        assert done.stderr.endswith(f"pip install '.[{extra}]'\n")
