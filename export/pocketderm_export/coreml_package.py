"""Core ML: an ML program with an image input, so that Vision can feed it."""

import hashlib
import sys
from pathlib import Path

import coremltools as ct
import numpy as np
import torch
from coremltools.optimize import coreml as optimize
from PIL import Image
from torch import Tensor, nn

from pocketderm import Model, ModelError
from pocketderm.engines import INPUT_NAME, Engine, Outputs
from pocketderm.photo import Pixels
from pocketderm.seal import METADATA_KEY, read_description, seal, unsealed_text
from pocketderm_export.mil_evaluator import evaluator
from pocketderm_train.calibrated import CalibratedStudent
from pocketderm_train.decision import Answer, Decision

RUNS_NATIVELY = sys.platform == "darwin"

_SPEC = Path("Data/com.apple.CoreML/model.mlmodel")
_WEIGHTS = Path("Data/com.apple.CoreML/weights/weight.bin")
_WEIGHTS_KEY = "pocketderm_weights_sha256"


class _ChannelsFirst(nn.Module):
    """Core ML hands over an image as [1, 3, S, S]."""

    def __init__(self, decision: Decision) -> None:
        super().__init__()
        self.decision = decision

    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.decision.decide(image.permute(0, 2, 3, 1)))


def write(student: CalibratedStudent, path: Path) -> None:
    description = student.description
    example = torch.zeros(1, 3, description.input_size, description.input_size)
    program = torch.export.export(_ChannelsFirst(student.decision).eval(), (example,))
    model = ct.convert(
        program.run_decompositions({}),
        inputs=[ct.ImageType(INPUT_NAME, example.shape, 1 / 255, color_layout=ct.colorlayout.RGB)],
        outputs=[ct.TensorType(name, dtype=np.float32) for name in Answer._fields],
        minimum_deployment_target=ct.target.iOS17
        if description.precision == "int8"
        else ct.target.iOS16,
        # The default, float16, would change the function that the thresholds were fitted on.
        compute_precision=ct.precision.FLOAT32,
        skip_model_load=True,
    )
    if description.precision == "int8-weights":
        model = _store_weights_as_int8(model)
    model.short_description = f"Not a diagnosis. Expects {description.expects}."
    model.license = description.terms
    model.version = description.model_id
    model.user_defined_metadata[METADATA_KEY] = unsealed_text(description)
    model.user_defined_metadata[_WEIGHTS_KEY] = _sha256(Path(model.weights_dir) / _WEIGHTS.name)
    model.save(str(path))
    (path / _SPEC).write_bytes(seal((path / _SPEC).read_bytes()))


def _store_weights_as_int8(model: ct.models.MLModel) -> ct.models.MLModel:
    """Kernels are picked by name: picking by operation would round the biases too."""
    int8 = optimize.OpLinearQuantizerConfig(mode="linear_symmetric", weight_threshold=0)
    kernels = {
        name: int8
        for name, constant in optimize.get_weights_metadata(model, weight_threshold=0).items()
        if any(
            op.op_type == "conv" and op.params_name_mapping.get("weight") == name
            for op in constant.child_ops
        )
    }
    return optimize.linear_quantize_weights(
        model, optimize.OptimizationConfig(op_name_configs=kernels)
    )


def load(path: Path) -> Model:
    """Open a saved package: on Core ML itself on macOS, and on our evaluator elsewhere."""
    try:
        description = read_description((path / _SPEC).read_bytes())
        package = ct.models.MLModel(str(path), skip_model_load=not RUNS_NATIVELY)
        if package.user_defined_metadata[_WEIGHTS_KEY] != _sha256(path / _WEIGHTS):
            raise ModelError("damaged or truncated: its weights' checksum is wrong; copy it again")
        engine = _native(package) if RUNS_NATIVELY else evaluator(package)
        # If Core ML can't compile a package, coremltools only warns, and raises at the first call.
        engine(np.zeros((1, description.input_size, description.input_size, 3), np.uint8))
    except ModelError as error:
        raise ModelError(f"{path}: {error}") from None
    except (OSError, RuntimeError) as error:
        raise ModelError(f"{path}: not a whole Core ML package ({error})") from error
    return Model(path, description, engine)


def _native(package: ct.models.MLModel) -> Engine:
    def run(pixels: Pixels) -> Outputs:
        return dict(package.predict({INPUT_NAME: Image.fromarray(pixels[0])}))

    return run


def _sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
