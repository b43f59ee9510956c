"""The JavaScript host by itself, against Python."""

import base64
import io

import numpy as np
import pytest
from PIL import Image

from pocketderm.photo import read_photo
from pocketderm.vectors import EXACT_FIELDS, read_index
from pocketderm_export.drawings import draw_skin
from pocketderm_train.dataset import read_dataset

START = """async () => {
  window.host = await import("./app/pocketderm.js");
  window.model = await host.load("app/model.tflite");
  window.bytes = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
}"""


@pytest.fixture
def run(visit, static):
    """Evaluates an expression in which `data` is the given bytes, and `file` a Blob of them."""
    page = visit(static.removesuffix("app/"))
    page.evaluate(START)
    return lambda expression, data: page.evaluate(
        "async (text) => { const data = bytes(text), file = new Blob([data]);"
        f"return {expression}; }}",
        base64.b64encode(data).decode(),
    )


def pixel_gap(run, data):
    got = run("Array.from(host.toPixels(await host.decode(file), 160))", data)
    return np.abs(np.reshape(got, (160, 160, 3)) - read_photo(data, 160).pixels)


def encoded(image, form, **options):
    image.save(stream := io.BytesIO(), form, **options)
    return stream.getvalue()


def test_the_vectors_pass(run, vectors):
    index = read_index(vectors)
    for vector in index["vectors"]:
        got = run("model.predict(file)", (vectors / vector["picture"]).read_bytes())
        assert [got[name] for name in EXACT_FIELDS] == [vector[name] for name in EXACT_FIELDS]
        for name, tolerance in index["tolerances"].items():
            assert got[name] == pytest.approx(vector[name], abs=tolerance, rel=tolerance)


@pytest.mark.parametrize("size", [(100, 131), (333, 256), (1500, 470)])
def test_the_resize_is_pillows(run, size):
    rgba = np.random.default_rng(0).integers(0, 256, (size[1], size[0], 4), np.uint8)
    rgba[..., 3] = np.where(rgba[..., 3] > 40, 255, 0)
    assert pixel_gap(run, encoded(Image.fromarray(rgba), "PNG")).max() <= 1


@pytest.mark.parametrize("orientation", range(1, 9))
def test_large_photos_in_every_orientation(run, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    assert pixel_gap(run, encoded(draw_skin("band", (1333, 1001)), "JPEG", exif=exif)).mean() < 1


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda data: data[:-1], "truncated"),
        (lambda data: data[:-1] + b"x", "damaged"),
        (lambda data: data.replace(b'_format":1', b'_format":2'), "newer"),
        (lambda data: b"<html>", "not a pocketderm model"),
    ],
)
def test_a_bad_model(run, rash, change, cause):
    error = run("host.load(data).then(() => '', String)", change(rash.path.read_bytes()))
    assert error.startswith("ModelError")
    assert cause in error


@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP", "AVIF", "GIF", "BMP"])
def test_half_a_picture_is_an_error(run, form):
    data = encoded(draw_skin("ring", (640, 480)), form)
    error = run("model.predict(file).then(() => '', String)", data[: len(data) * 3 // 4])
    assert error.startswith("PhotoError")


def test_real_colour_profiles(run, real_photos):
    for file in (real_photos / "formats").glob("colour/*rgb8*"):
        assert pixel_gap(run, file.read_bytes()).mean() < 1


def test_verdicts_on_real_photos(run, rash, real_photos):
    dataset = read_dataset(real_photos / "rash")
    same = [
        run("(await model.predict(file)).verdict", path.read_bytes()) == rash.predict(path).verdict
        for path in dataset.paths(dataset.split("test"))
    ]
    print(f"{sum(same)} of {len(same)} verdicts are Python's")
    assert np.mean(same) >= 0.97


def test_the_command_writes_the_app(cli, trained, web_runtime, tmp_path):
    done = cli("export", trained, "--out", tmp_path, "--format", "web")
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "web/model.tflite").read_bytes() == (tmp_path / "model.tflite").read_bytes()
    assert (tmp_path / "web/litert/index.js").read_bytes() == web_runtime["index.js"]
    assert "--overwrite" in cli("export", trained, "--out", tmp_path, "--format", "web").stderr
