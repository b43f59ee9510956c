"""Test vectors: generated pictures with the outputs that a model must give for them."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pocketderm.description import check_format_version
from pocketderm.errors import ModelError, PhotoError
from pocketderm.model import Model

FOLDER = "vectors"
INDEX = "vectors.json"

EXACT_FIELDS = ("verdict", "label", "candidates", "problems")


@dataclass(frozen=True)
class Check:
    """How a model did on one vector."""

    picture: str
    faults: tuple[str, ...]


def read_index(folder: Path) -> dict[str, Any]:
    path = folder / INDEX
    try:
        index: dict[str, Any] = json.loads(path.read_bytes())
        check_format_version(index["pocketderm_format"])
    except FileNotFoundError:
        raise ModelError(f"{path}: no test vectors; `export` writes them beside a model") from None
    except (OSError, ValueError, KeyError, TypeError, ModelError) as error:
        raise ModelError(f"{path}: the test vectors can't be read ({error})") from error
    return index


def verify(model: Model, folder: Path | None = None) -> list[Check]:
    """Run the vectors in `folder`, by default the one beside the model, from file to result."""
    folder = folder or model.path.parent / FOLDER
    index = read_index(folder)
    if index.get("model_id") != model.description.model_id:
        raise ModelError(f"{model.path}: the vectors in {folder} were made for another model")
    try:
        checks = [_check(model, folder, vector, index["tolerances"]) for vector in index["vectors"]]
    except (KeyError, TypeError, ValueError, AttributeError, PhotoError) as error:
        raise ModelError(f"{folder}: the test vectors are damaged ({error})") from error
    if not checks:
        raise ModelError(f"{folder}: there are no test vectors in {INDEX}")
    return checks


def _check(model: Model, folder: Path, vector: dict[str, Any], limits: dict[str, float]) -> Check:
    result = model.predict(folder / Path(vector["picture"]).name)
    got = result.to_json()
    faults = [
        f"{name} is {got[name]}, not {vector[name]}"
        for name in EXACT_FIELDS
        if got[name] != vector[name]
    ]
    gaps = {
        "probabilities": [p - vector["probabilities"][k] for k, p in result.probabilities.items()],
        "novelty": [(result.novelty - vector["novelty"]) / max(1, abs(vector["novelty"]))],
        "heatmap": result.heatmap.ravel() - np.asarray(vector["heatmap"]),
    }
    for name, differences in gaps.items():
        gap = np.abs(differences).max()
        if not gap <= limits[name]:  # NaN fails too
            faults.append(f"{name} is off by {gap:.2g}, over {limits[name]:g}")
    return Check(vector["picture"], tuple(faults))
