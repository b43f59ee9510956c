"""A model's answer for one photo, named from the graph's outputs."""

import math
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pocketderm.description import Description
from pocketderm.engines import Outputs


class Verdict(StrEnum):
    """In the order of the graph's `verdict` output."""

    MATCH = "match"
    UNCERTAIN = "uncertain"
    UNKNOWN = "unknown"
    RETAKE = "retake"


GRAPH_PROBLEMS = ("too_dark", "too_bright", "blurred")
"""In the order of the graph's `problems` output."""
TOO_SMALL = "too_small"

_VERDICTS = tuple(Verdict)


@dataclass(frozen=True)
class Result:
    """What the model makes of a photo. It is never a diagnosis."""

    verdict: Verdict
    label: str | None
    """Set only on `match`."""
    candidates: tuple[str, ...]
    """Plausible conditions, likeliest first. Empty means that nothing is ruled out."""
    probabilities: dict[str, float]
    """Every class, under every verdict."""
    novelty: float
    """Higher is more unfamiliar."""
    problems: tuple[str, ...]
    """Why the verdict is `retake`: too_dark, too_bright, blurred, too_small."""
    heatmap: NDArray[np.float32] = field(repr=False, compare=False)
    """A square of 0 to 1 over the whole upright photo: what speaks for the likeliest class."""

    def to_json(self) -> dict[str, Any]:
        """Every field but the heat map. JSON has no NaN, so what is not finite becomes None."""
        return {
            "verdict": self.verdict.value,
            "label": self.label,
            "candidates": list(self.candidates),
            "probabilities": {name: _finite(p) for name, p in self.probabilities.items()},
            "novelty": _finite(self.novelty),
            "problems": list(self.problems),
        }


def output_widths(description: Description) -> dict[str, int]:
    """The graph's outputs in order, each with the N of its shape [1, N]."""
    classes = len(description.labels)
    return {
        "verdict": len(Verdict),
        "candidates": classes,
        "probabilities": classes,
        "novelty": 1,
        "problems": len(GRAPH_PROBLEMS),
        "heatmap": description.heatmap_size**2,
    }


def name_outputs(outputs: Outputs, description: Description, photo_size: tuple[int, int]) -> Result:
    """Read the graph's decision, and make the two checks that it can't: size and finiteness."""
    finite = bool(np.isfinite(np.concatenate(list(outputs.values()), axis=1)).all())
    probabilities = dict(zip(description.labels, outputs["probabilities"][0].tolist(), strict=True))
    problems = _flagged(GRAPH_PROBLEMS, outputs["problems"])
    if min(photo_size) < description.min_side:
        # Enlarging a small photo blurs it, which is no fault of the focus.
        problems = [*(problem for problem in problems if problem != "blurred"), TOO_SMALL]

    if problems:
        verdict = Verdict.RETAKE
    elif not finite:
        verdict = Verdict.UNKNOWN
    else:
        verdict = _VERDICTS[outputs["verdict"].argmax()]

    candidates = []
    if verdict in (Verdict.MATCH, Verdict.UNCERTAIN):
        candidates = _flagged(description.labels, outputs["candidates"])
        candidates.sort(key=lambda label: -probabilities[label])
    return Result(
        verdict=verdict,
        label=candidates[0] if verdict is Verdict.MATCH else None,
        candidates=tuple(candidates),
        probabilities=probabilities,
        novelty=outputs["novelty"].item(),
        problems=tuple(problems),
        heatmap=outputs["heatmap"].reshape(description.heatmap_size, -1),
    )


def _flagged(names: tuple[str, ...], flags: NDArray[np.float32]) -> list[str]:
    return [name for name, flag in zip(names, flags[0].tolist(), strict=True) if flag > 0.5]


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None
