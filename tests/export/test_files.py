"""The written files, as their own ecosystems see them."""

import io
import shutil
import zipfile

import coremltools as ct
import numpy as np
import onnx
import pytest
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.tools import flatbuffer_utils

from pocketderm import ModelError, Verdict
from pocketderm.folders import find_photos
from pocketderm.photo import read_photo
from pocketderm.vectors import read_index
from pocketderm_export.formats import FORMATS, open_model
from pocketderm_train.calibrated import CalibratedStudent

OUTPUTS = ["verdict", "candidates", "probabilities", "novelty", "problems", "heatmap"]


@pytest.fixture(scope="module")
def files(exported):
    return exported[0]


@pytest.mark.parametrize("name", FORMATS)
def test_every_output_matches_pytorch(name, files, trained):
    student, model = CalibratedStudent.load(trained), open_model(files / FORMATS[name].file_name)
    assert model.description == student.description
    for path in list(find_photos(trained.parent / "data"))[::29]:
        pixels = read_photo(path, model.input_size).pixels[None]
        got, expected = model.engine(pixels), student.run(pixels)
        for output in OUTPUTS:
            assert got[output].dtype == np.float32
            np.testing.assert_allclose(got[output], expected[output], rtol=2e-4, atol=1e-4)


def test_the_table_and_the_folder(exported):
    files, done = exported
    assert sorted(file.name for file in files.iterdir()) == [
        "model.mlpackage",
        "model.onnx",
        "model.tflite",
        "vectors",
    ]
    header, *rows, basis = done.stdout.splitlines()
    assert header.split()[:4] == ["format", "size", "latency", "accuracy"]
    assert [(row.split()[0], row.split()[-1]) for row in rows] == [
        (name, "yes") for name in FORMATS
    ]
    assert "120 val photos" in basis


def test_vectors_reach_every_verdict_and_problem(files):
    vectors = read_index(files / "vectors")["vectors"]
    assert {vector["verdict"] for vector in vectors} == set(Verdict)
    problems = {problem for vector in vectors for problem in vector["problems"]}
    assert problems == {"too_dark", "too_bright", "blurred", "too_small"}


def test_no_file_names_the_exporting_machine(files, repo):
    for file in filter(lambda path: path.is_file(), files.rglob("*")):
        for private in (str(repo), str(files.parent), "site-packages"):
            assert private.encode() not in file.read_bytes()


def test_onnx_is_standard(files):
    model = onnx.load(files / "model.onnx")
    onnx.checker.check_model(model, full_check=True)
    assert {node.domain for node in model.graph.node} == {""}
    assert [output.name for output in model.graph.output] == OUTPUTS
    assert [entry.key for entry in model.metadata_props] == ["pocketderm"]
    convolutions = sum(node.op_type == "Conv" for node in model.graph.node)
    assert (
        sum(t.data_type == onnx.TensorProto.INT8 for t in model.graph.initializer) == convolutions
    )


def test_tflite_is_built_in_and_carries_its_labels(files):
    data = (files / "model.tflite").read_bytes()
    model = flatbuffer_utils.read_model_from_bytearray(bytearray(data))
    codes = set(map(flatbuffer_utils.get_builtin_code_from_operator_code, model.operatorCodes))
    assert not codes & {schema.BuiltinOperator.CUSTOM, schema.BuiltinOperator.STABLEHLO_COMPOSITE}
    (graph,) = model.subgraphs
    assert [graph.tensors[index].name.decode() for index in graph.outputs] == OUTPUTS
    assert {b"TFLITE_METADATA", b"pocketderm"} <= {entry.name for entry in model.metadata}
    archive = zipfile.ZipFile(io.BytesIO(data))
    assert archive.read("probabilities.txt") == b"band\nring\nspots\n"
    assert archive.read("verdict.txt") == b"match\nuncertain\nunknown\nretake\n"


def test_core_ml_is_a_program_that_takes_an_image(files):
    spec = ct.utils.load_spec(str(files / "model.mlpackage"))
    (pixels,) = spec.description.input
    assert spec.WhichOneof("Type") == "mlProgram"
    assert (pixels.name, pixels.type.imageType.width, pixels.type.imageType.height) == (
        "pixels",
        64,
        64,
    )
    assert [output.name for output in spec.description.output] == OUTPUTS


@pytest.mark.parametrize("part", ["model.mlmodel", "weights/weight.bin"])
def test_a_damaged_core_ml_package(files, tmp_path, part):
    package = shutil.copytree(files / "model.mlpackage", tmp_path / "model.mlpackage")
    file = package / "Data" / "com.apple.CoreML" / part
    data = bytearray(file.read_bytes())
    data[len(data) // 2] ^= 1
    file.write_bytes(data)
    with pytest.raises(ModelError, match="damaged"):
        open_model(package)
