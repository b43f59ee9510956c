import json
import shutil

import pytest


@pytest.fixture
def copied(rash, tmp_path):
    return shutil.copytree(rash.path.parent, tmp_path / "copy")


def test_a_folder_is_verified_in_every_format(cli, exported):
    done = cli("verify", exported[0])
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.count("vectors pass") == 3


@pytest.mark.parametrize(
    ("field", "value"), [("verdict", "unknown"), ("novelty", 99), ("heatmap", [0.5] * 16)]
)
def test_a_wrong_answer_fails(cli, copied, field, value):
    file = copied / "vectors" / "vectors.json"
    index = json.loads(file.read_text())
    next(v for v in index["vectors"] if v["picture"] == "match-1.png")[field] = value
    file.write_text(json.dumps(index))
    done = cli("verify", copied / "model.tflite")
    assert done.returncode == 1
    assert f"match-1.png: {field} is" in done.stdout


def test_one_bad_model_does_not_stop_the_rest(cli, copied):
    (copied / "model.onnx").write_bytes(b"\x08\x08")
    done = cli("verify", copied)
    assert done.returncode == 1
    assert "not a pocketderm model" in done.stderr
    assert "pass on LiteRT" in done.stdout


def test_missing_vectors_are_an_error(cli, copied):
    shutil.rmtree(copied / "vectors")
    done = cli("verify", copied / "model.tflite")
    assert done.returncode == 1
    assert "no test vectors" in done.stderr
