"""The usual ways to classify a photo in Python, written as their libraries' tutorials show.

They get the same architecture, input size and number of threads as our model. Their weights are
random, which changes no timing, and they compute class scores alone.
"""

from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import onnxruntime
import torch
from PIL import Image
from torch import Tensor, nn
from torchvision import transforms

from pocketderm import Description
from pocketderm.silence import silenced
from pocketderm_train.networks import check_network_name, create_network

_MEAN = (0.485, 0.456, 0.406)
_DEVIATION = (0.229, 0.224, 0.225)

Peer = Callable[[Path], int]
"""A photo's path to its top class."""


def build_peers(description: Description, threads: int) -> dict[str, Peer]:
    torch.set_num_threads(threads)
    cv2.setNumThreads(threads)
    name, side = check_network_name(description.network), description.input_size
    network = create_network(name, side, len(description.labels), pretrained=False).eval()
    return {
        "Pillow + PyTorch": _pillow_pytorch(network, side),
        "OpenCV + ONNX Runtime": _opencv_onnx(network, side, threads),
    }


def _pillow_pytorch(network: nn.Module, side: int) -> Peer:
    preprocess = transforms.Compose(
        [
            transforms.Resize(round(side * 256 / 224)),
            transforms.CenterCrop(side),
            transforms.ToTensor(),
            transforms.Normalize(_MEAN, _DEVIATION),
        ]
    )

    def classify(path: Path) -> int:
        with Image.open(path) as image, torch.inference_mode():
            scores: Tensor = network(preprocess(image.convert("RGB")).unsqueeze(0))
            return int(scores.softmax(1).argmax())

    return classify


def _opencv_onnx(network: nn.Module, side: int, threads: int) -> Peer:
    with silenced():
        program = torch.onnx.export(network, (torch.zeros(1, 3, side, side),), input_names=["x"])
    assert program is not None
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # Spinning would take a core from whichever call is timed next.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(program.model_proto.SerializeToString(), options)
    mean, deviation = np.array(_MEAN, np.float32), np.array(_DEVIATION, np.float32)

    def classify(path: Path) -> int:
        image = cv2.imread(str(path))
        if image is None:
            raise OSError(f"OpenCV can't read {path}")
        image = cv2.cvtColor(cv2.resize(image, (side, side)), cv2.COLOR_BGR2RGB)
        batch = ((image.astype(np.float32) / 255 - mean) / deviation).transpose(2, 0, 1)[None]
        return int(session.run(None, {"x": batch})[0].argmax())

    return classify
