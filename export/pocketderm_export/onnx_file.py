"""ONNX: standard operators only, with int8 weights that cost no speed."""

from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from pocketderm.engines import INPUT_NAME
from pocketderm.seal import METADATA_KEY, seal, unsealed_text
from pocketderm_train.calibrated import CalibratedStudent
from pocketderm_train.decision import Answer
from pocketderm_train.rounding import to_int8

_OPSET = 18
_IR_VERSION = 8  # the oldest that has this opset, so that older runtimes open the file


def write(student: CalibratedStudent, path: Path) -> None:
    program = torch.onnx.export(
        student.decision,
        (student.blank_input(),),
        input_names=[INPUT_NAME],
        output_names=list(Answer._fields),
        opset_version=_OPSET,
        verbose=False,
    )
    assert program is not None
    model = program.model_proto
    _strip_provenance(model.graph)
    if student.description.precision == "int8-weights":
        _store_weights_as_int8(model.graph)
    elif student.description.precision == "int8":
        _shift_to_unsigned(model.graph)
    model.ir_version = _IR_VERSION
    del model.metadata_props[:]

    # Protobuf messages merge when joined. With the description first, a file that is cut short
    # can still say so.
    head = onnx.ModelProto(ir_version=model.ir_version)
    head.metadata_props.add(key=METADATA_KEY, value=unsealed_text(student.description))
    data = seal(head.SerializeToString() + model.SerializeToString())
    onnx.checker.check_model(data, full_check=True)
    path.write_bytes(data)


def _strip_provenance(graph: onnx.GraphProto) -> None:
    """The exporter notes each node's stack trace, with the paths of the exporting machine."""
    del graph.value_info[:]
    for part in (graph, *graph.node, *graph.initializer, *graph.input, *graph.output):
        part.ClearField("metadata_props")
        part.ClearField("doc_string")


def _store_weights_as_int8(graph: onnx.GraphProto) -> None:
    """int8 → Cast → Mul. Engines fold that at load time; DequantizeLinear runs on every call."""
    kernels = {node.input[1] for node in graph.node if node.op_type == "Conv"}
    for stored in [tensor for tensor in graph.initializer if tensor.name in kernels]:
        name = stored.name
        integers, scale = to_int8(torch.from_numpy(np.array(numpy_helper.to_array(stored))))
        stored.CopyFrom(numpy_helper.from_array(integers.numpy(), f"{name}.int8"))
        graph.initializer.append(numpy_helper.from_array(scale.numpy(), f"{name}.scale"))
        cast = helper.make_node("Cast", [stored.name], [f"{name}.steps"], to=onnx.TensorProto.FLOAT)
        graph.node.insert(0, cast)
        graph.node.insert(1, helper.make_node("Mul", [f"{name}.steps", f"{name}.scale"], [name]))


def _shift_to_unsigned(graph: onnx.GraphProto) -> None:
    """Add 128 to all integers and zero points, which changes no value that they stand for.

    With signed weights, ONNX Runtime's sums saturate on x86 processors that lack VNNI.
    """
    for stored in graph.initializer:
        if stored.data_type == onnx.TensorProto.INT8:
            shifted = (numpy_helper.to_array(stored).astype(np.int16) + 128).astype(np.uint8)
            stored.CopyFrom(numpy_helper.from_array(np.asarray(shifted), stored.name))
