"""Writing test vectors: the pictures whose answers are clear-cut, with those answers."""

import json
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import torch
from PIL import Image

from pocketderm import Result, Verdict
from pocketderm.description import FORMAT_VERSION
from pocketderm.photo import Photo, read_photo
from pocketderm.vectors import INDEX
from pocketderm_export.vector_pictures import vector_pictures
from pocketderm_train.calibrated import CalibratedStudent
from pocketderm_train.networks import to_image
from pocketderm_train.progress import say


class _Slack(NamedTuple):
    """How far an engine may stray, and so how far a vector must be from every threshold."""

    tolerances: dict[str, float]
    log_odds: float
    log_novelty: float


_FLOAT = _Slack({"probabilities": 1e-3, "novelty": 1e-3, "heatmap": 1e-2}, 0.02, 0.02)
# Integer kernels break ties in their own ways, and one changed step spreads through the network.
_INT8 = _Slack({"probabilities": 0.1, "novelty": 0.1, "heatmap": 0.25}, 0.5, 0.12)
_LOG_QUALITY = 0.02  # the photo checks are in float at every precision


def write_vectors(student: CalibratedStudent, folder: Path) -> list[Photo]:
    """Write the vectors to `folder`, and return all the pictures that were tried."""
    model, description = student.as_model(), student.description
    slack = _INT8 if description.precision == "int8" else _FLOAT
    folder.mkdir()
    photos, vectors = [], []
    counts: Counter[Verdict] = Counter()
    for pixels in vector_pictures(student):
        photos.append(photo := read_photo(pixels, description.input_size))
        result = model.judge(photo)
        if _is_clear_cut(student, photo, result, slack):
            counts[result.verdict] += 1
            name = f"{result.verdict}-{counts[result.verdict]}.png"
            Image.fromarray(pixels).save(folder / name)
            heatmap = [round(cell, 4) for cell in result.heatmap.ravel().tolist()]
            vectors.append({"picture": name} | result.to_json() | {"heatmap": heatmap})
    if missing := [verdict for verdict in Verdict if not counts[verdict]]:
        say(f"No generated picture led this model to {' or '.join(missing)}: no vector tests that")
    index = {
        "pocketderm_format": FORMAT_VERSION,
        "model_id": description.model_id,
        "tolerances": slack.tolerances,
        "vectors": vectors,
    }
    (folder / INDEX).write_text(json.dumps(index) + "\n", encoding="utf-8")
    return photos


def _is_clear_cut(student: CalibratedStudent, photo: Photo, result: Result, slack: _Slack) -> bool:
    """Whether the verdict, the candidates' order and the heat map's class are all safe."""
    decision = student.decision
    odds = torch.tensor(list(result.probabilities.values())).logit(1e-7)
    ranked = odds.sort(descending=True).values[: max(2, len(result.candidates) + 1)]
    gaps = [ranked.diff() / slack.log_odds]
    if result.verdict is not Verdict.RETAKE:
        gaps.append(
            decision.scorer.excess(result.novelty, decision.novelty_limit) / slack.log_novelty
        )
    if result.candidates:
        gaps.append((odds - decision.class_thresholds.logit(1e-7)) / slack.log_odds)
    qualities = decision.checks.qualities(to_image(torch.tensor(photo.pixels[None])))[0]
    gaps.append(
        (qualities.clamp_min(1e-6) / decision.checks.limits.clamp_min(1e-6)).log() / _LOG_QUALITY
    )
    return bool(torch.cat(gaps).abs().min() >= 1)
