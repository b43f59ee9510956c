import itertools
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

import pocketderm
from pocketderm import ModelError, Verdict
from pocketderm.photo import read_photo
from pocketderm.result import name_outputs
from pocketderm.vectors import verify

ENGINES = ["litert", "onnx"]


@pytest.fixture(scope="module")
def vector_files(rash):
    return sorted((rash.path.parent / "vectors").glob("*.png"))


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("name", "labels"), [("rash", "acne other tinea zoster"), ("lesion", "AK BCC BKL MEL NV SCC")]
)
def test_a_bundled_model_passes_its_vectors(name, labels, engine):
    model = pocketderm.load(name, engine=engine)
    checks = verify(model)
    assert [check for check in checks if check.faults] == []
    assert {check.picture.split("-")[0] for check in checks} == set(Verdict)
    assert model.labels == tuple(labels.split())
    assert model.path.stat().st_size <= 2_500_000


def test_results_keep_their_promises(rash, vector_files):
    for result in map(rash.predict, vector_files):
        assert (result.label is not None) == (result.verdict == "match")
        assert bool(result.problems) == (result.verdict == "retake")
        assert min(len(result.candidates), 2) == {"match": 1, "uncertain": 2}.get(result.verdict, 0)
        likelihoods = [result.probabilities[label] for label in result.candidates]
        assert likelihoods == sorted(likelihoods, reverse=True)
        assert sum(result.probabilities.values()) == pytest.approx(1, abs=1e-5)
        assert 0 <= result.heatmap.min() <= result.heatmap.max() <= 1


def test_a_small_photo_is_too_small_and_not_blurred(rash, drawn_photo):
    result = rash.predict(Image.open(drawn_photo).resize((32, 24)))
    assert (result.verdict, result.problems, result.candidates) == ("retake", ("too_small",), ())


@pytest.mark.parametrize("output", ["verdict", "probabilities", "novelty", "heatmap"])
def test_an_output_that_is_not_finite_means_unknown(rash, output):
    photo = read_photo(rash.path.parent / "vectors" / "match-1.png", rash.input_size)
    outputs = dict(rash.engine(photo.pixels[None]))
    outputs[output][0, 0] = np.nan
    result = name_outputs(outputs, rash.description, photo.size)
    assert (result.verdict, result.label, result.candidates) == ("unknown", None, ())
    assert "nan" not in repr(result.to_json())


@pytest.mark.parametrize("engine", ENGINES)
def test_many_threads_get_their_own_answers(engine, vector_files):
    model = pocketderm.load("rash", engine=engine)
    alone = [model.predict(file) for file in vector_files]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(model.predict, vector_files * 20)) == alone * 20


def test_many_photos_are_answered_in_order_with_errors_in_their_places(rash, vector_files):
    *answers, error, last = rash.predict_many([*vector_files * 3, b"<html>", vector_files[0]], 3)
    assert [*answers, last] == list(map(rash.predict, [*vector_files * 3, vector_files[0]]))
    assert isinstance(error, pocketderm.PhotoError)


def test_an_endless_stream_of_photos_is_read_only_a_little_ahead(rash, drawn_photo):
    taken = itertools.count()
    answers = rash.predict_many((drawn_photo for _ in taken), workers=2)
    assert len(list(itertools.islice(answers, 20))) == 20
    assert next(taken) <= 30


def test_load_errors_say_what_to_do(rash, tmp_path):
    with pytest.raises(ModelError, match=r"nor a bundled model \(lesion, rash\)"):
        pocketderm.load("rsh")
    with pytest.raises(ModelError, match="folder"):
        pocketderm.load(tmp_path)
    with pytest.raises(ModelError, match="runs on litert"):
        pocketderm.load(rash.path, engine="onnx")


@pytest.mark.parametrize("engine", ENGINES)
def test_predicting_is_light_and_leaves_nothing_behind(engine, drawn_photo, tmp_path):
    """By default ONNX Runtime would write a telemetry id into the home folder."""
    program = (
        "import sys, pocketderm;"
        f"pocketderm.load(engine={engine!r}).predict(sys.argv[1]);"
        "assert not {'torch', 'cv2', 'scipy', 'pillow_heif'} & set(sys.modules)"
    )
    # Without this process's variables: pocketderm itself must turn the telemetry off.
    bare = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
    home = {"HOME": str(tmp_path), "USERPROFILE": str(tmp_path)}
    subprocess.run([sys.executable, "-c", program, drawn_photo], env=bare | home, check=True)
    assert list(tmp_path.rglob("*")) == []
