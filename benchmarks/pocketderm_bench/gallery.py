"""A model's worst mistakes as small pictures, for a report that asks for them."""

import io
from dataclasses import dataclass

import numpy as np
from PIL import Image

from pocketderm import Verdict
from pocketderm.photo import read_photo
from pocketderm_bench.outcomes import Outcomes

_SIDE = 192


@dataclass(frozen=True)
class Mistake:
    jpeg: bytes
    """Made from the pixels alone, so it has none of the photo's metadata."""
    file: str
    truth: str
    matched_as: str


def worst_mistakes(outcomes: Outcomes, count: int) -> dict[str, list[Mistake]]:
    """The surest wrong matches of known photos, and the least novel matches of unknown ones."""
    answers, known = outcomes.answers, outcomes.known
    wrong = known[answers[known].wrongly_matched(outcomes.truth(known))]
    unknown = np.setdiff1d(np.flatnonzero(answers.got(Verdict.MATCH)), known)
    ranked = {
        "Known photos matched wrongly, surest first": wrong[
            np.argsort(-answers.confidence[wrong], kind="stable")
        ],
        "Unknown photos that got a match, least novel first": unknown[
            np.argsort(answers.novelty[unknown], kind="stable")
        ],
    }
    return {
        title: [_mistake(outcomes, row) for row in rows[:count]]
        for title, rows in ranked.items()
        if count > 0 and len(rows)
    }


def _mistake(outcomes: Outcomes, row: int) -> Mistake:
    sample, path, answer = outcomes.dataset.samples[row], outcomes.path(row), outcomes.answers[row]
    jpeg = io.BytesIO()
    Image.fromarray(read_photo(path, _SIDE).pixels).save(jpeg, "JPEG", quality=85)
    label = answer.labels[answer.candidates.argmax()]
    return Mistake(jpeg.getvalue(), path.name, sample.condition or sample.label, label)
