"""The time and memory of a whole new process."""

import contextlib
import subprocess
import sys
import time
from pathlib import Path

import psutil

from pocketderm.engines import EngineName
from pocketderm_bench.timing import interleaved

_ENGINE_IMPORTS = {"litert": "ai_edge_litert.interpreter", "onnx": "onnxruntime"}


def predict_command(model: Path, photo: Path, threads: int) -> list[str]:
    options = ["--model", str(model), "--threads", str(threads)]
    return [sys.executable, "-m", "pocketderm_cli", "predict", str(photo), *options]


def cold_start(command: list[str], engine: EngineName, runs: int) -> dict[str, float]:
    """Median time of `command`, beside that of the imports which no program can avoid."""
    imports = [sys.executable, "-c", f"import numpy, PIL.Image, {_ENGINE_IMPORTS[engine]}"]
    times = interleaved(
        {
            "predict_ms": lambda: subprocess.run(command, check=True, capture_output=True),
            "imports_ms": lambda: subprocess.run(imports, check=True, capture_output=True),
        },
        runs,
    )
    medians = {name: ms["median"] for name, ms in times.items()}
    return medians | {"ratio": medians["predict_ms"] / medians["imports_ms"], "runs": runs}


def peak_memory(command: list[str]) -> int:
    """Resident bytes, sampled every millisecond.

    The system's own figure for a child's peak starts from its parent's size, on Linux.
    """
    peak = 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.001)
    return peak
