"""A calibrated student and its file, student.safetensors: all that export needs."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import safetensors
import safetensors.torch
import torch
from torch import Tensor

from pocketderm import Description, Model, ModelError
from pocketderm.description import FORMAT_VERSION, check_format_version
from pocketderm.engines import Outputs
from pocketderm.photo import Pixels
from pocketderm.seal import METADATA_KEY
from pocketderm_train.blueprint import Blueprint
from pocketderm_train.decision import Decision
from pocketderm_train.rounding import convolutions, to_int8

STUDENT_FILE = "student.safetensors"


@dataclass(frozen=True)
class CalibratedStudent:
    decision: Decision
    description: Description
    blueprint: Blueprint

    def run(self, pixels: Pixels) -> Outputs:
        """PyTorch as an engine: the reference that every exported file is held to."""
        with torch.inference_mode():
            answer = self.decision(torch.tensor(pixels))
        return {name: output.numpy() for name, output in answer._asdict().items()}

    def blank_input(self) -> Tensor:
        side = self.description.input_size
        return torch.zeros(1, side, side, 3, dtype=torch.uint8)

    def as_model(self) -> Model:
        return Model(Path(STUDENT_FILE), self.description, self.run)

    def save(self, folder: Path) -> None:
        tensors = _stored_tensors(self.decision)
        header: dict[str, object] = {
            "pocketderm_format": FORMAT_VERSION,
            "sha256": _digest(tensors),
        }
        header["blueprint"] = self.blueprint.model_dump()
        metadata = {METADATA_KEY: json.dumps(header | self.description.to_json())}
        (folder / STUDENT_FILE).write_bytes(safetensors.torch.save(tensors, metadata))

    @classmethod
    def load(cls, folder: Path) -> Self:
        path = folder / STUDENT_FILE
        try:
            with safetensors.safe_open(path, "pt") as file:
                fields = json.loads(file.metadata()[METADATA_KEY])
                tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            check_format_version(fields["pocketderm_format"])
            if _digest(tensors) != fields["sha256"]:
                raise ModelError("damaged: its checksum is wrong; copy it again")
            description = Description.from_json(fields)
            blueprint = Blueprint.model_validate(fields["blueprint"])
            return cls(_rebuild(blueprint, tensors), description, blueprint)
        except ModelError as error:
            raise ModelError(f"{path}: {error}") from None
        except (
            OSError,
            safetensors.SafetensorError,
            KeyError,
            TypeError,
            ValueError,
            RuntimeError,
        ) as error:
            cause = " ".join(str(error).split())
            raise ModelError(f"{path}: not a whole pocketderm student ({cause})") from error


def identify(decision: Decision) -> str:
    """A short name for the function that `decision` computes."""
    return _digest(_tensors(decision))[:16]


def _tensors(decision: Decision) -> dict[str, Tensor]:
    return {name: tensor.contiguous() for name, tensor in decision.state_dict().items()}


def _stored_tensors(decision: Decision) -> dict[str, Tensor]:
    tensors = _tensors(decision)
    for name, conv in convolutions(decision).items():
        tensors[f"{name}.weight"], tensors[f"{name}.scale"] = to_int8(conv.weight)
    return tensors


def _rebuild(blueprint: Blueprint, tensors: dict[str, Tensor]) -> Decision:
    membership = tensors["membership"]
    decision = blueprint.decision(blueprint.untrained(len(membership)), membership)
    for name in convolutions(decision):
        tensors[f"{name}.weight"] = tensors[f"{name}.weight"] * tensors.pop(f"{name}.scale")
    decision.load_state_dict(tensors)
    return decision.eval().requires_grad_(False)


def _digest(tensors: dict[str, Tensor]) -> str:
    return hashlib.sha256(safetensors.torch.save(tensors)).hexdigest()
