"""The formats, and what this machine can do with each. A converter is imported only when used."""

import importlib
import importlib.util
import platform
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pocketderm import Model
    from pocketderm_train.calibrated import CalibratedStudent


@dataclass(frozen=True)
class Format:
    file_name: str
    writer: str
    """The module of ours that has its `write`."""
    converter: str
    """The package that converts to it."""
    runner: str
    """The package that runs it."""

    def runs_here(self) -> bool:
        return importlib.util.find_spec(self.runner) is not None

    def write(self, student: "CalibratedStudent", path: Path) -> None:
        importlib.import_module(f"pocketderm_export.{self.writer}").write(student, path)


FORMATS = {
    "onnx": Format("model.onnx", "onnx_file", "onnxscript", "onnxruntime"),
    "tflite": Format("model.tflite", "tflite_file", "litert_torch", "ai_edge_litert"),
    "coreml": Format("model.mlpackage", "coreml_package", "coremltools", "coremltools"),
}


def obstacle(name: str) -> str | None:
    """Why this machine can't convert to a format, with the way out."""
    system, machine = _platform()
    if name == "tflite" and (system == "Windows" or (system, machine) == ("Darwin", "x86_64")):
        return "its converter doesn't run on Windows or an Intel Mac: use Linux or WSL"
    if name == "coreml" and system == "Windows":
        return "its converter doesn't run on Windows: use macOS, Linux or WSL"
    if importlib.util.find_spec(converter := FORMATS[name].converter) is None:
        return f"it needs {converter}: in pocketderm's folder, run pip install '.[export]'"
    return None


def _platform() -> tuple[str, str]:
    return platform.system(), platform.machine()


def open_model(path: Path) -> "Model":
    """`pocketderm.load`, for Core ML packages too."""
    from pocketderm import load
    from pocketderm.silence import silenced

    with silenced():
        if path.suffix != ".mlpackage":
            return load(path)
        from pocketderm_export import coreml_package

        return coreml_package.load(path)


def runs_natively(path: Path) -> bool:
    """Whether `open_model` gives the format's own engine, whose speed means something."""
    return path.suffix != ".mlpackage" or sys.platform == "darwin"


def engine_name(path: Path) -> str:
    from pocketderm.engines import engine_for

    if path.suffix == ".mlpackage":
        return "Core ML" if runs_natively(path) else "pocketderm's evaluator (not Core ML itself)"
    return {"litert": "LiteRT", "onnx": "ONNX Runtime"}[engine_for(path.read_bytes())]
