import copy
import dataclasses
import re
import shutil

import pytest
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.tools import flatbuffer_utils

import pocketderm
from pocketderm.folders import find_photos
from pocketderm.photo import read_photo
from pocketderm.vectors import verify
from pocketderm_export import formats, onnx_file
from pocketderm_export.errors import ExportError
from pocketderm_export.formats import FORMATS, open_model
from pocketderm_export.pipeline import export
from pocketderm_train.dataset import read_dataset


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda decision: decision.student.head.weight.neg_(), "top class differs .* of 120"),
        (lambda decision: decision.novelty_limit.zero_(), "fails the test vector"),
    ],
)
def test_a_converter_that_changes_the_answers_is_stopped(
    trained, tmp_path, monkeypatch, spoil, cause
):
    write = onnx_file.write

    def write_wrongly(student, path):
        spoil(decision := copy.deepcopy(student.decision))
        write(dataclasses.replace(student, decision=decision), path)

    monkeypatch.setattr(onnx_file, "write", write_wrongly)
    (outcome,) = export(trained, tmp_path, ["onnx"]).outcomes
    assert re.search(cause, outcome.refusal)
    assert "try --precision float32" in outcome.refusal
    assert list(tmp_path.iterdir()) == []


def test_a_format_that_cannot_convert_here(trained, exported, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(formats, "_platform", lambda: ("Windows", "AMD64"))
    with pytest.raises(ExportError, match=r"tflite.*Linux or WSL"):
        export(trained, tmp_path, ["onnx", "tflite"])
    (outcome,) = export(trained, tmp_path, precision="float32").outcomes
    assert "Skipped tflite" in capsys.readouterr().err
    assert (outcome.format, outcome.refusal) == ("onnx", None)
    assert outcome.size > 2 * (exported[0] / "model.onnx").stat().st_size


def test_another_model_is_not_replaced_unasked(trained, rash, tmp_path):
    out = shutil.copytree(rash.path.parent, tmp_path / "out")
    with pytest.raises(ExportError, match="--overwrite"):
        export(trained, out, ["onnx"])
    assert pocketderm.load(out / "model.onnx").labels == rash.labels
    export(trained, out, ["onnx"], overwrite=True)
    assert pocketderm.load(out / "model.onnx").labels == ("band", "ring", "spots")


def test_full_int8_passes_the_gate_with_integer_convolutions(trained, exported, tmp_path):
    assert [o.refusal for o in export(trained, tmp_path, precision="int8").outcomes] == [None] * 3
    model = flatbuffer_utils.read_model(tmp_path / "model.tflite")
    (graph,) = model.subgraphs
    types = {
        graph.tensors[operator.inputs[0]].type
        for operator in graph.operators
        if "CONV_2D" in flatbuffer_utils.opcode_to_name(model, operator.opcodeIndex)
    }
    assert types == {schema.TensorType.INT8}
    with pytest.raises(pocketderm.ModelError, match="made for another model"):
        verify(pocketderm.load(tmp_path / "model.onnx"), exported[0] / "vectors")


def test_full_int8_needs_photos(tmp_path):
    with pytest.raises(ExportError, match="none are at hand"):
        export("rash", tmp_path, precision="int8")


@pytest.fixture(scope="module")
def again(tmp_path_factory):
    """The bundled model, exported again."""
    out = tmp_path_factory.mktemp("rash")
    return out, export("rash", out)


class TestBundled:
    def test_its_weights_export_to_the_same_function(self, again, rash):
        out, done = again
        assert "generated pictures" in done.checked_on
        for outcome in done.outcomes:
            assert outcome.refusal is None
            assert outcome.size <= 2_500_000
            model = open_model(out / FORMATS[outcome.format].file_name)
            assert not any(check.faults for check in verify(model, rash.path.parent / "vectors"))

    def test_formats_agree_on_real_photos(self, again, rash, real_photos):
        dataset = read_dataset(real_photos / "rash")
        paths = [*dataset.paths(dataset.split("test")), *find_photos(real_photos / "not_skin/test")]
        photos = [read_photo(path, rash.input_size) for path in paths]
        expected = list(map(rash.judge, photos))
        for model in (pocketderm.load(engine="onnx"), open_model(again[0] / "model.mlpackage")):
            pairs = list(zip(map(model.judge, photos), expected, strict=True))
            same = sum((a.verdict, a.candidates) == (b.verdict, b.candidates) for a, b in pairs)
            assert same >= 0.998 * len(photos)
            assert all(
                a.probabilities == pytest.approx(b.probabilities, abs=1e-3) for a, b in pairs
            )


def test_a_run_named_like_a_bundled_model_is_not_mistaken_for_it(trained, tmp_path, monkeypatch):
    shutil.copytree(trained, tmp_path / "rash")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(pocketderm.ModelError, match=r"write \./rash"):
        export("rash", tmp_path / "out")
