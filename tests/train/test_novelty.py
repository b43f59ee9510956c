"""Our scorers against pytorch-ood's."""

import pytest
import torch
import torch.nn.functional as F
from pytorch_ood import detector

from pocketderm_train.heads import Prototypes
from pocketderm_train.novelty import SCORERS

COUNT, WIDTH = 30_000, 8  # so many that our shrinkage of the covariance is slight


@pytest.fixture(scope="module")
def known():
    torch.manual_seed(0)
    classes = torch.arange(COUNT) % 3
    return torch.randn(COUNT, WIDTH) * torch.linspace(1, 2, WIDTH) + 4 * torch.eye(WIDTH)[
        classes
    ], classes


@pytest.mark.parametrize(
    ("name", "theirs", "shift"),
    [
        ("max-softmax", detector.MaxSoftmax, 1),
        ("max-logit", detector.MaxLogit, 0),
        ("energy", detector.EnergyBased, 0),
    ],
)
def test_scorers_of_logits(name, theirs, shift):
    torch.manual_seed(0)
    logits = torch.randn(50, 4) * torch.logspace(-1, 3, 50)[:, None]
    ours = SCORERS[name](WIDTH, 4, 2)(None, logits)[:, 0]
    torch.testing.assert_close(ours, theirs(None).predict_logits(logits) + shift)


@pytest.mark.parametrize(
    ("name", "theirs", "scale"),
    [
        ("mahalanobis", detector.Mahalanobis, 2 * COUNT / WIDTH),
        ("relative-mahalanobis", detector.RMD, COUNT / 2),
    ],
)
def test_scorers_of_unit_features_at_full_rank(known, name, theirs, scale):
    """pytorch-ood leaves the scatter matrix undivided by the count, hence `scale`."""
    features, classes = known
    ours = SCORERS[name](WIDTH, 3, WIDTH)
    ours.fit(features, classes)
    fitted = theirs(None).fit_features(F.normalize(features), classes)
    probes = torch.cat([features[:50], -features[:50]])
    expected = fitted.predict_features(F.normalize(probes)) * scale
    torch.testing.assert_close(ours(probes, None)[:, 0], expected, rtol=0.01, atol=0.02)


def test_the_relative_distance_ignores_what_no_class_differs_in():
    """With few photos for their width, where the covariance is shrunk a good deal."""
    torch.manual_seed(0)
    classes, axes = torch.arange(300) % 2, torch.eye(200)
    features = 0.1 * torch.randn(300, 200) + axes[classes] + 10 * axes[2]
    scorer = SCORERS["relative-mahalanobis"](200, 2, 8)
    scorer.fit(features, classes)
    typical, between = axes[0] + 10 * axes[2], (axes[0] + axes[1]) / 2 + 10 * axes[2]
    odd = typical + 0.3 * torch.randn(100, 200) * (torch.arange(200) > 2)
    assert (scorer(odd, None) > scorer(typical[None], None) - 3).all()
    assert scorer(between[None], None) > scorer(typical[None], None) + 10


def test_only_the_distance_sees_a_photo_far_from_every_prototype():
    head = Prototypes(2, 2)
    head.points.data = torch.tensor([[1.0, 0], [-1, 0]])
    logits = head(torch.tensor([[1.0, 0], [1, 10]]))
    confidence, distance = (
        SCORERS[f"prototype-{kind}"](2, 2, 1)(None, logits)[:, 0].tolist()
        for kind in ("confidence", "distance")
    )
    assert confidence == pytest.approx([1 / (1 + torch.e**2)] * 2, rel=1e-4)
    assert distance == pytest.approx([0, 50])
