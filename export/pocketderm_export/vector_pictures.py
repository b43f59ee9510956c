"""Generated pictures that lead a given student to every verdict.

Bad exposure, blur and noise reach `retake` and `unknown` as drawn. A drawing rarely passes for a
photo, so for `match` and `uncertain` its pixels are nudged by gradient descent. No training photo
takes part.
"""

import itertools
import math

import numpy as np
import torch
import torch.nn.functional as F
from PIL import Image, ImageFilter
from torch import Tensor

from pocketderm.photo import Pixels
from pocketderm_export.drawings import PATTERNS, TONES, draw_skin
from pocketderm_train.calibrated import CalibratedStudent
from pocketderm_train.classes import label_log_probabilities
from pocketderm_train.decision import Decision
from pocketderm_train.networks import to_image
from pocketderm_train.progress import track

_MATCHED_LABELS = 4
_STEPS = 150
_NOVELTY_AIM = 0.75  # of the limit
_ODDS_AIM = 1.0  # log-odds beyond each class's threshold
_PIXEL_NOISE = 1.5 / 255  # so that a picture doesn't depend on its last bit


def vector_pictures(student: CalibratedStudent) -> list[Pixels]:
    side, min_side = student.description.input_size, student.description.min_side
    drawn = [draw_skin(pattern, (side, side), seed) for seed, pattern in enumerate(PATTERNS)]
    noise = np.random.default_rng(0).integers(0, 256, (side, side, 3), np.uint8)
    stripes = np.where(np.indices((side, side, 3))[0] // 8 % 2, 230, (20, 60, 200))
    plain = [
        *drawn,
        drawn[0].point(lambda level: level // 16),
        drawn[1].point(lambda level: 240 + level // 17),
        drawn[2].filter(ImageFilter.GaussianBlur(side / 16)),
        noise,
        stripes,
    ]
    if min_side > 1:  # of one colour, so that every host's resize gives the same pixels
        plain.append(Image.new("RGB", (2 * min_side, min_side - 1), TONES[0]))
    return [
        np.asarray(picture, np.uint8) for picture in (*plain, *_steered(student.decision, side))
    ]


def _steered(decision: Decision, side: int) -> Pixels:
    """One picture for each wanted set of plausible classes: single ones, a pair, and none."""
    thresholds = decision.class_thresholds
    wanted = torch.eye(len(thresholds))[thresholds.argsort()[:_MATCHED_LABELS]]
    wanted = torch.cat([wanted, wanted[:2].sum(0, keepdim=True), wanted[:1] * 0])
    patterns = zip(range(len(wanted)), itertools.cycle(PATTERNS))
    start = np.array([draw_skin(pattern, (side, side), seed) for seed, pattern in patterns])
    image = to_image(torch.from_numpy(start))

    # Coarse layers carry colour and shape, which single pixels would take too long to agree on.
    layers = [torch.zeros(len(wanted), 3, n, n, requires_grad=True) for n in (2, side // 8, side)]
    optimiser = torch.optim.Adam(layers, lr=0.006)
    generator = torch.Generator().manual_seed(0)

    def picture() -> Tensor:
        change = torch.stack([F.interpolate(layer, side, mode="bilinear") for layer in layers])
        return (image + change.sum(0).permute(0, 2, 3, 1)).clamp(0, 1)

    for _ in track(range(_STEPS), _STEPS, "Making test vectors"):
        noise = _PIXEL_NOISE * torch.randn(image.shape, generator=generator)
        loss = _shortfall(decision, picture() + noise, wanted)
        optimiser.zero_grad()
        loss.backward(inputs=layers)
        optimiser.step()
    return (picture().detach() * 255).round().to(torch.uint8).numpy()


def _shortfall(decision: Decision, image: Tensor, wanted: Tensor) -> Tensor:
    """0 once each picture passes the checks and has the wanted classes, all with room to spare."""
    seen = decision.student(image)
    by_label = label_log_probabilities(seen.logits / decision.temperature, decision.membership)
    others = torch.logsumexp(by_label[:, :, None] + (1 - torch.eye(wanted.shape[1])).log(), 1)
    beyond = by_label - others - decision.class_thresholds.logit(1e-6)
    scorer = decision.scorer
    excess = scorer.excess(scorer(seen.features, seen.logits), decision.novelty_limit)
    quality = decision.checks.qualities(image) / decision.checks.limits.clamp_min(1e-6)
    shortfall: Tensor = (
        (_ODDS_AIM - (2 * wanted - 1) * beyond).relu().mean(1).sum()
        + 10 * (excess - math.log(_NOVELTY_AIM)).relu().sum()
        + 10 * (1.3 - quality).relu().sum()
    )
    return shortfall
