"""The two inference engines behind one call: pixels in, named outputs out."""

import importlib.util
import threading
from collections.abc import Callable, Mapping
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pocketderm.errors import ModelError
from pocketderm.parallel import default_workers
from pocketderm.photo import Pixels

INPUT_NAME = "pixels"

Outputs: TypeAlias = Mapping[str, NDArray[np.float32]]
Engine: TypeAlias = Callable[[Pixels], Outputs]
"""Takes [1, S, S, 3], and gives each output as [1, N]."""
EngineName: TypeAlias = Literal["litert", "onnx"]

SUFFIXES: dict[EngineName, str] = {"litert": ".tflite", "onnx": ".onnx"}
MODULES: dict[EngineName, str] = {"litert": "ai_edge_litert", "onnx": "onnxruntime"}


def is_installed(engine: EngineName) -> bool:
    return importlib.util.find_spec(MODULES[engine]) is not None


def engine_for(data: bytes) -> EngineName:
    """The engine that runs a model file, told by its content."""
    return "litert" if data[4:8] == b"TFL3" else "onnx"


def start_engine(data: bytes, threads: int) -> Engine:
    """Start the right engine on a model file's bytes."""
    engine = engine_for(data)
    if not is_installed(engine):
        raise ModelError(
            "an ONNX model needs ONNX Runtime: in pocketderm's folder, run pip install '.[onnx]'"
            if engine == "onnx"
            else "a TFLite model needs LiteRT, which is not installed: use the .onnx file"
        )
    return _litert(data, threads) if engine == "litert" else _onnx(data, threads)


def _litert(data: bytes, threads: int) -> Engine:
    """An interpreter has one set of buffers, so callers that overlap each get their own."""
    idle = [_interpreter(data, threads)]
    room = threading.Semaphore(default_workers())

    def run(pixels: Pixels) -> Outputs:
        with room:
            try:
                interpreter = idle.pop()
            except IndexError:
                interpreter = _interpreter(data, threads)
            outputs = interpreter(pixels)
            idle.append(interpreter)
            return outputs

    return run


def _interpreter(data: bytes, threads: int) -> Engine:
    from ai_edge_litert.interpreter import Interpreter

    interpreter = Interpreter(model_content=data, num_threads=threads)
    interpreter.allocate_tensors()
    signature = interpreter.get_signature_runner()
    source = signature.get_input_details()[INPUT_NAME]["index"]
    results = {name: tensor["index"] for name, tensor in signature.get_output_details().items()}
    del signature  # while one lives, the interpreter refuses to be invoked directly

    def run(pixels: Pixels) -> Outputs:
        interpreter.set_tensor(source, pixels)
        interpreter.invoke()
        return {name: interpreter.get_tensor(index) for name, index in results.items()}

    return run


def _onnx(data: bytes, threads: int) -> Engine:
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # for a program that imported it before pocketderm
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.inter_op_num_threads = 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.add_session_config_entry("session.inter_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(data, options, providers=["CPUExecutionProvider"])
    names = [output.name for output in session.get_outputs()]

    def run(pixels: Pixels) -> Outputs:
        return dict(zip(names, session.run(names, {INPUT_NAME: pixels}), strict=True))

    return run
