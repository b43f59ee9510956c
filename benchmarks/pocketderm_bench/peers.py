"""The usual ways to classify a photo in Python, as their libraries' tutorials show, and one tuned.

They run the stock MobileNetV3-Small at 224 px, on as many threads as our model. Their weights are
random, which changes no timing, and they compute class scores alone.
"""

import functools
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import onnxruntime
import torch
from PIL import Image
from torch import Tensor, nn
from torchvision import transforms

from pocketderm.silence import silenced
from pocketderm_train.networks import create_network

STOCK_SIDE = 224

_MEAN = np.array((0.485, 0.456, 0.406), np.float32)
_DEVIATION = np.array((0.229, 0.224, 0.225), np.float32)
_REDUCED = {
    8: cv2.IMREAD_REDUCED_COLOR_8,
    4: cv2.IMREAD_REDUCED_COLOR_4,
    2: cv2.IMREAD_REDUCED_COLOR_2,
}

Peer = Callable[[Path], int]
"""A photo's path to its top class."""


def stock_network() -> nn.Module:
    return create_network("mobilenetv3_small_100", STOCK_SIDE, 4, pretrained=False).eval()


def build_peers(threads: int) -> dict[str, Peer]:
    torch.set_num_threads(threads)
    cv2.setNumThreads(threads)
    network = stock_network()
    session = onnx_session(network, threads)
    return {
        "Pillow + PyTorch": _pillow_pytorch(network),
        "OpenCV + ONNX Runtime": functools.partial(_opencv_onnx, session, tuned=False),
        "the same, with reduced decoding": functools.partial(_opencv_onnx, session, tuned=True),
    }


def _pillow_pytorch(network: nn.Module) -> Peer:
    preprocess = transforms.Compose(
        [
            transforms.Resize(256),
            transforms.CenterCrop(STOCK_SIDE),
            transforms.ToTensor(),
            transforms.Normalize(_MEAN, _DEVIATION),
        ]
    )

    def classify(path: Path) -> int:
        with Image.open(path) as image, torch.inference_mode():
            scores: Tensor = network(preprocess(image.convert("RGB")).unsqueeze(0))
            return int(scores.softmax(1).argmax())

    return classify


def onnx_session(network: nn.Module, threads: int) -> onnxruntime.InferenceSession:
    with silenced():
        example = torch.zeros(1, 3, STOCK_SIDE, STOCK_SIDE)
        program = torch.onnx.export(network, (example,), input_names=["x"])
    assert program is not None
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # Spinning would take a core from whichever call is timed next.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(program.model_proto.SerializeToString(), options)


def _opencv_onnx(session: onnxruntime.InferenceSession, path: Path, *, tuned: bool) -> int:
    mode = cv2.IMREAD_COLOR
    if tuned:
        with Image.open(path) as header:
            mode = next(
                (m for n, m in _REDUCED.items() if min(header.size) >= n * STOCK_SIDE), mode
            )
    image = cv2.imread(str(path), mode)
    if image is None:
        raise OSError(f"OpenCV can't read {path}")
    image = cv2.cvtColor(cv2.resize(image, (STOCK_SIDE, STOCK_SIDE)), cv2.COLOR_BGR2RGB)
    batch = ((image.astype(np.float32) / 255 - _MEAN) / _DEVIATION).transpose(2, 0, 1)[None]
    return int(session.run(None, {"x": batch})[0].argmax())
