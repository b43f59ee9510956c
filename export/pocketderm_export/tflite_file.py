"""TFLite: built-in operators only, with the metadata that MediaPipe reads."""

import copy
from pathlib import Path
from typing import Any

import litert_torch
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.tools import flatbuffer_utils
from ai_edge_quantizer import qtyping, quantizer
from litert_torch.quantize import pt2e_quantizer
from litert_torch.quantize.quant_config import QuantConfig
from torch import Tensor, nn

from pocketderm.engines import INPUT_NAME
from pocketderm.seal import METADATA_KEY, seal, unsealed_text
from pocketderm_export import task_metadata
from pocketderm_train.calibrated import CalibratedStudent
from pocketderm_train.decision import Answer, Decision
from pocketderm_train.int8_graph import settle_weights

_CONVOLUTIONS = (qtyping.TFLOperationName.CONV_2D, qtyping.TFLOperationName.DEPTHWISE_CONV_2D)


class _Named(nn.Module):
    """The converter names a signature's outputs after a dict's keys."""

    def __init__(self, decision: Decision) -> None:
        super().__init__()
        self.decision = decision

    def forward(self, pixels: Tensor) -> dict[str, Tensor]:
        answer: Answer = self.decision(pixels)
        return answer._asdict()


def write(student: CalibratedStudent, path: Path) -> None:
    named = _Named(copy.deepcopy(student.decision)).eval()
    settle_weights(named, as_float=True)  # this converter can't dequantize a plain int8 constant
    converted = litert_torch.convert(
        named,
        sample_kwargs={INPUT_NAME: student.blank_input()},
        quant_config=_integer_kernels() if student.description.precision == "int8" else None,
    )
    data = converted.model_content()
    if student.description.precision == "int8-weights":
        data = _store_weights_as_int8(data)

    model = flatbuffer_utils.read_model_from_bytearray(bytearray(data))
    _name_tensors(model)
    _add_metadata(model, task_metadata.KEY, task_metadata.flatbuffer(student.description))
    # The last buffer is packed nearest the start, so a file that is cut short can still say so.
    _add_metadata(model, METADATA_KEY, unsealed_text(student.description).encode())
    packed = bytes(flatbuffer_utils.convert_object_to_bytearray(model))
    path.write_bytes(seal(task_metadata.with_label_files(packed, student.description)))


def _integer_kernels() -> QuantConfig:
    """Has the converter fuse the graph's own quantize and dequantize pairs into int8 operators."""
    static = pt2e_quantizer.get_symmetric_quantization_config(is_per_channel=True)
    return QuantConfig(pt2e_quantizer=pt2e_quantizer.PT2EQuantizer().set_global(static))


def _store_weights_as_int8(data: bytes) -> bytearray:
    """Convolutions only: the stock recipe would round the head and the scorer too."""
    converter = quantizer.Quantizer(bytearray(data))
    for operation in _CONVOLUTIONS:
        converter.add_weight_only_config(".*", operation, num_bits=8)
    return bytearray(converter.quantize(enable_progress_report=False).quantized_model)


def _name_tensors(model: Any) -> None:
    """Give inputs and outputs the signature's names and our order, for hosts that go by index.

    The other names are long paths through the PyTorch module, and no host needs them.
    """
    (graph,), (signature,) = model.subgraphs, model.signatureDefs
    for number, tensor in enumerate(graph.tensors):
        tensor.name = f"t{number}"
    indices = {
        end.name.decode(): end.tensorIndex for end in (*signature.inputs, *signature.outputs)
    }
    for name, index in indices.items():
        graph.tensors[index].name = name
    graph.outputs = [indices[name] for name in Answer._fields]


def _add_metadata(model: Any, name: str, content: bytes) -> None:
    model.buffers.append(schema.BufferT(data=np.frombuffer(content, np.uint8)))
    model.metadata.append(schema.MetadataT(name=name, buffer=len(model.buffers) - 1))
