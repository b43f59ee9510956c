"""Fitting everything in a decision that comes after the network."""

from typing import NamedTuple

import numpy as np
import torch
from scipy.optimize import minimize_scalar
from sklearn.linear_model import Ridge
from torch import Tensor

from pocketderm_train.classes import label_log_probabilities
from pocketderm_train.course import Rows
from pocketderm_train.decision import Decision
from pocketderm_train.networks import to_image
from pocketderm_train.photos import Photos
from pocketderm_train.progress import say, track
from pocketderm_train.recipe import Calibration
from pocketderm_train.thresholds import class_thresholds, lower_bound_or_worst

_BATCH = 32


class Measures(NamedTuple):
    """What the network and the photo checks give for each photo, before any threshold."""

    mean_cell: Tensor
    features: Tensor
    logits: Tensor
    qualities: Tensor


@torch.no_grad()
def calibrate(decision: Decision, photos: Photos, points: Calibration) -> tuple[str, ...]:
    """Fit the scorer on `train`. Then fit each threshold on the `val` photos that reach it.

    Returns the labels that have no guarantee of their own.
    """
    classes, val = photos.classes, photos.dataset.split("val")
    known = _measure(decision, photos, "train", "Fitting the novelty scorer")
    decision.scorer.fit(known.features, classes.condition_indices(photos.dataset.split("train")))
    if decision.slopes is not None:
        # With layers after the pooling, the heat map rests on the best linear fit to them.
        ridge = Ridge(float(known.mean_cell.var(0).sum()) + 1e-9).fit(known.mean_cell, known.logits)
        decision.slopes.copy_(torch.from_numpy(ridge.coef_))

    held_out = _measure(decision, photos, "val", "Calibrating")
    truth, groups = classes.label_indices(val), np.array([sample.group for sample in val])
    # The checks learn nothing from the network, so `train` may swell their count of groups. With
    # `val` alone, a rate this small puts each limit at the one worst photo.
    everyone = np.array([sample.group for sample in (*photos.dataset.split("train"), *val)])
    qualities = torch.cat([known.qualities, held_out.qualities])
    decision.checks.fit(qualities, everyone, points.retake_rate)
    passing = (decision.checks(held_out.qualities).sum(1) == 0).numpy()

    novelty = decision.scorer(held_out.features, held_out.logits)[:, 0].numpy()
    limit = -lower_bound_or_worst(-novelty[passing], groups[passing], 1 - points.known_pass_rate)
    decision.novelty_limit.fill_(limit)
    passing &= novelty <= limit

    decision.temperature.fill_(fit_temperature(held_out.logits, truth, decision.membership))
    probabilities = (held_out.logits / decision.temperature).softmax(1) @ decision.membership
    thresholds, thin = class_thresholds(
        probabilities.numpy()[passing], truth.numpy()[passing], groups[passing], points.coverage
    )
    decision.class_thresholds.copy_(torch.tensor(thresholds))
    labels = tuple(classes.labels[k] for k in thin)
    if labels:
        say(f"Too few val groups for a coverage guarantee of their own: {', '.join(labels)}")
    return labels


def _measure(decision: Decision, photos: Photos, split: str, doing: str) -> Measures:
    pixels, rows, parts = Rows.of(photos.cache.pixels), photos.rows(split), []
    starts = range(0, len(rows), _BATCH)
    for start in track(starts, len(starts), doing):
        image = to_image(pixels.stack(rows[start : start + _BATCH]))
        seen = decision.student(image)
        qualities = decision.checks.qualities(image)
        parts.append((seen.feature_map.mean((2, 3)), seen.features, seen.logits, qualities))
    return Measures(*(torch.cat(column) for column in zip(*parts, strict=True)))


def fit_temperature(logits: Tensor, labels: Tensor, membership: Tensor) -> float:
    """The T that minimises the true labels' negative log-likelihood (Guo et al. 2017).

    The targets are smoothed by Laplace's rule, 1 / (n + 2) (after Platt 1999). Otherwise a few
    photos that are all classified rightly would drive T to 0, and every probability to 0 or 1.
    """
    smoothing = 1 / (len(labels) + 2)

    def loss(log_temperature: float) -> float:
        by_label = label_log_probabilities(logits.double() / np.exp(log_temperature), membership)
        return float(torch.nn.functional.cross_entropy(by_label, labels, label_smoothing=smoothing))

    return float(np.exp(minimize_scalar(loss, bounds=(-3, 3), method="bounded").x))
