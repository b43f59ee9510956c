"""Every novelty scorer on one student, including those that no model file can hold."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from pytorch_ood.detector import MCD, ODIN
from torch import Tensor, nn

from pocketderm.photo import read_photo
from pocketderm_train.calibrated import CalibratedStudent
from pocketderm_train.classes import Classes
from pocketderm_train.dataset import Dataset
from pocketderm_train.errors import DataError
from pocketderm_train.networks import to_image
from pocketderm_train.novelty import SCORERS, Scorer
from pocketderm_train.progress import track
from pocketderm_train.student import Student

_BATCH = 32
_DROPOUT_SAMPLES = 30
_BY_HEAD = {
    "linear": ("max-softmax", "energy"),
    "prototype": ("prototype-confidence", "prototype-distance", "energy"),
    "reciprocal": ("max-logit", "max-softmax", "energy"),
}
_FITTED = ("mahalanobis", "relative-mahalanobis")


class _Logits(nn.Module):
    def __init__(self, student: nn.Module) -> None:
        super().__init__()
        self.student = student

    def forward(self, image: Tensor) -> Tensor:
        """In float64: at ODIN's temperature of 1,000, float32 would round many scores into ties."""
        logits: Tensor = self.student(image).logits
        return logits.double()


def score_photos(
    student: CalibratedStudent, train: Dataset, photos: Sequence[Path]
) -> dict[str, NDArray[np.float64]]:
    """Each scorer's value for each photo; higher is more unfamiliar.

    The Mahalanobis scorers are fitted on `train`'s train split. ODIN and MC-dropout are
    pytorch-ood's, at its defaults; MC-dropout needs a student that was trained with dropout.
    """
    network, plan = student.decision.student, student.blueprint.members[0]
    scorers = _fitted_scorers(student, train)
    odin = ODIN(_Logits(network))
    scores: dict[str, list[Tensor]] = {}
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        for image in _images(photos, plan.input_size, "Comparing scorers"):
            with torch.no_grad():
                seen = network(image)
                found = {name: s(seen.features, seen.logits)[:, 0] for name, s in scorers.items()}
            found["odin"] = odin(image)
            if plan.dropout and isinstance(network, Student):
                sampled = nn.Sequential(network.dropout, network.head).eval()
                found["mc-dropout"] = MCD(sampled, _DROPOUT_SAMPLES)(seen.features)
            for name, values in found.items():
                scores.setdefault(name, []).append(values.double())
    return {name: torch.cat(parts).numpy() for name, parts in scores.items()}


@torch.no_grad()
def _fitted_scorers(student: CalibratedStudent, train: Dataset) -> dict[str, Scorer]:
    network, plan = student.decision.student, student.blueprint.members[0]
    samples = train.split("train")
    if not samples:
        raise DataError(f"{train.root}: comparing scorers needs a train split to fit them on")
    classes = Classes.of(samples) if plan.conditions else Classes.of(samples).coarse()
    images = _images(train.paths(samples), plan.input_size, "Fitting scorers")
    features = torch.cat([network(image).features for image in images])
    sizes = network.width, len(classes.conditions), student.blueprint.novelty_rank
    scorers = {name: SCORERS[name](*sizes) for name in (*_BY_HEAD[plan.head], *_FITTED)}
    for scorer in scorers.values():
        scorer.fit(features, classes.condition_indices(samples))
    return scorers


def _images(paths: Sequence[Path], side: int, doing: str) -> Iterator[Tensor]:
    starts = range(0, len(paths), _BATCH)
    for start in track(starts, len(starts), doing):
        pixels = np.stack([read_photo(path, side).pixels for path in paths[start : start + _BATCH]])
        yield to_image(torch.from_numpy(pixels))
