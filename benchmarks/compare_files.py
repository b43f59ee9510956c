"""Time model files' graphs beside the stock MobileNetV3-Small at 224 px, on one thread.

python benchmarks/compare_files.py MODEL…
"""

import functools
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import torch

import pocketderm
from pocketderm.photo import read_photo
from pocketderm.silence import silenced
from pocketderm_bench.peers import STOCK_SIDE, onnx_session, stock_network
from pocketderm_bench.timing import interleaved
from pocketderm_export.drawings import draw_skin


def stock_on_litert() -> Callable[[], object]:
    """Channels last, as LiteRT wants them, and float32."""
    import litert_torch
    from ai_edge_litert.interpreter import Interpreter

    network = litert_torch.to_channel_last_io(stock_network(), args=[0]).eval()
    image = torch.rand(1, STOCK_SIDE, STOCK_SIDE, 3)
    with tempfile.TemporaryDirectory() as folder:
        litert_torch.convert(network, (image,)).export(str(file := Path(folder, "stock.tflite")))
        interpreter = Interpreter(model_content=file.read_bytes(), num_threads=1)
    interpreter.allocate_tensors()
    interpreter.set_tensor(interpreter.get_input_details()[0]["index"], image.numpy())
    return functools.partial(interpreter.invoke)


def main() -> None:
    picture, image = draw_skin("spots", (640, 480)), torch.rand(1, 3, STOCK_SIDE, STOCK_SIDE)
    with silenced():
        session = onnx_session(stock_network(), 1)
        calls: dict[str, Callable[[], object]] = {
            "stock.tflite": stock_on_litert(),
            "stock.onnx": functools.partial(session.run, None, {"x": image.numpy()}),
        }
        for model in map(pocketderm.load, sys.argv[1:]):
            pixels = read_photo(picture, model.input_size).pixels[None]
            calls[str(model.path)] = functools.partial(model.engine, pixels)
    times = interleaved(calls, 1000)
    for name, ms in times.items():
        ratio = ms["median"] / times[f"stock{Path(name).suffix}"]["median"]
        print(f"{name}: median {ms['median']:.2f} ms, p95 {ms['p95']:.2f}, {ratio:.2f}x the stock")


if __name__ == "__main__":
    main()
