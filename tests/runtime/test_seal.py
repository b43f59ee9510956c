import hashlib
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pocketderm
from pocketderm import Description, ModelError
from pocketderm.bundled import bundled_models
from pocketderm.seal import read_description, seal

FILES = {
    suffix: (bundled_models()["rash"] / f"model.{suffix}").read_bytes()
    for suffix in ("tflite", "onnx")
}
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=4),
    max_leaves=5,
)


@pytest.fixture(params=FILES)
def data(request):
    return FILES[request.param]


@pytest.fixture
def load_bytes(tmp_path):
    def load(content):
        (tmp_path / "model").write_bytes(content)
        return pocketderm.load(tmp_path / "model")

    return load


def test_the_checksum_is_as_documented(data):
    digest = re.search(rb'"sha256":"(\w{64})"', data)[1]
    assert hashlib.sha256(data.replace(digest, b"0" * 64)).hexdigest() == digest.decode()


@pytest.mark.parametrize("kept", [0.01, 0.5, 0.99999])
def test_truncated(data, kept, load_bytes):
    with pytest.raises(ModelError, match="model: truncated"):
        load_bytes(data[: int(len(data) * kept)])


def test_a_flipped_weight_is_damage(data, load_bytes):
    changed = bytearray(data)
    changed[len(data) // 2] ^= 1
    with pytest.raises(ModelError, match="model: damaged"):
        load_bytes(changed)


def test_newer(data, load_bytes):
    with pytest.raises(ModelError, match=r"newer format version 2.*upgrade"):
        load_bytes(data.replace(b'"pocketderm_format":1', b'"pocketderm_format":2'))


def test_foreign(data, load_bytes):
    with pytest.raises(ModelError, match="not a pocketderm model"):
        load_bytes(data.replace(b"pocketderm_format", b"somebody_elses_it"))


def test_a_description_that_does_not_fit_the_graph(data, load_bytes):
    with pytest.raises(ModelError, match="don't fit"):
        load_bytes(seal(data.replace(b'"heatmap_size":4', b'"heatmap_size":7')))


@given(st.sampled_from(sorted(FILES)), st.integers(0, 4000), st.integers(1, 255))
def test_no_changed_byte_goes_unnoticed(suffix, at, mask):
    changed = bytearray(FILES[suffix])
    changed[at] ^= mask
    with pytest.raises(ModelError):
        read_description(bytes(changed))


@given(st.sampled_from(sorted(Description.__annotations__)), JSON)
def test_any_field_value_is_kept_or_refused(name, value):
    fields = read_description(FILES["onnx"]).to_json()
    fields = {k: list(v) if isinstance(v, tuple) else v for k, v in fields.items()}
    try:
        kept = getattr(Description.from_json(fields | {name: value}), name)
    except ModelError:
        return
    assert kept is value or list(kept) == value
