"""What a model says about itself. It travels inside every model file, as JSON."""

import dataclasses
import typing
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from pocketderm.errors import ModelError

FORMAT_VERSION = 1
MAX_INPUT_SIZE = 1024


@dataclass(frozen=True)
class Description:
    """Labels, sizes, operating points and terms. docs/model-format.md defines each field."""

    name: str
    model_id: str
    labels: tuple[str, ...]
    display_names: tuple[str, ...]
    expects: str
    input_size: int
    min_side: int
    heatmap_size: int
    retake_rate: float
    known_pass_rate: float
    coverage: float
    labels_without_guarantee: tuple[str, ...]
    network: str
    precision: str
    parameters: int
    macs: int
    credits: tuple[str, ...]
    terms: str

    def __post_init__(self) -> None:
        if not 2 <= len(self.labels) == len(set(self.labels)) == len(self.display_names):
            raise ModelError("its description needs two or more distinct labels, each with a name")
        if not 1 <= self.heatmap_size <= self.input_size <= MAX_INPUT_SIZE:
            raise ModelError("its description gives an impossible input or heat map size")

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        """Check each field's type. Other keys are ignored, so that later releases can add some."""
        values = {}
        for field in dataclasses.fields(cls):
            value = fields.get(field.name)
            if typing.get_origin(field.type) is tuple:
                valid = type(value) is list and all(type(item) is str for item in value)
            else:
                valid = type(value) is field.type or (field.type is float and type(value) is int)
            if not valid:
                raise ModelError(f"its description lacks a valid '{field.name}'")
            values[field.name] = tuple(value) if isinstance(value, list) else value
        return cls(**values)  # type: ignore[arg-type]

    def to_json(self) -> dict[str, Any]:
        return dataclasses.asdict(self)


def check_format_version(version: object) -> None:
    """Refuse what a later release wrote: the meaning of its outputs may differ."""
    if type(version) is not int or version < 1:
        raise ModelError("damaged: its format version can't be read")
    if version > FORMAT_VERSION:
        raise ModelError(
            f"written in the newer format version {version}, and this pocketderm reads up to "
            f"{FORMAT_VERSION}: upgrade pocketderm"
        )
