import math
from types import SimpleNamespace

import pytest
import torch

from pocketderm_train.augmentation import View
from pocketderm_train.batches import Batch
from pocketderm_train.heads import Prototypes, ReciprocalPoints
from pocketderm_train.losses import Setting
from pocketderm_train.objective import Objective
from pocketderm_train.recipe import Loss
from pocketderm_train.student import Seen

NOTHING = torch.empty(0)


def objective_of(loss, batch, membership, head=None):
    return Objective.of(Setting(loss, SimpleNamespace(width=2, head=head), batch, membership))


def values(terms):
    return pytest.approx({name: term.item() for name, term in terms.items()}, rel=1e-5)


def test_terms_match_values_worked_out_on_paper():
    """One labelled photo with probabilities (9, 1, 1) / 11, and one outlier with (2, 1, 1) / 4."""
    logits = torch.tensor([[9.0, 1, 1], [2, 1, 1]]).log()
    features = torch.tensor([[1.0, 0], [0, 1]])
    taught = torch.tensor([[2.0, 0], [1, 0]])
    batch = Batch(NOTHING, torch.eye(3)[:1], torch.zeros(1, 3), taught)
    loss = Loss(labels=2, teacher_logits=1, teacher_features=1, outliers=1, temperature=2)
    objective = objective_of(loss, batch, torch.eye(2)[[0, 0, 1]])
    objective.terms["teacher_features"].projection = torch.nn.Identity()

    assert values(objective(Seen(NOTHING, features, logits), batch)) == {
        "labels": 2 * math.log(11 / 9),
        # At T = 2 the student gives (3, 1, 1) / 5, and the teacher a third each.
        "teacher_logits": 4 * (math.log(5 / 9) + 2 * math.log(5 / 3)) / 3,
        "teacher_features": 0.5,
        "outliers": -(math.log(3 / 4) + math.log(1 / 4)) / 2,
    }


def test_label_smoothing_spreads_its_share_over_every_class():
    batch = Batch(NOTHING, torch.tensor([[1.0, 0]]))
    objective = objective_of(Loss(labels=1, smoothing=0.1), batch, torch.eye(2))
    terms = objective(Seen(NOTHING, NOTHING, torch.tensor([[0.8, 0.2]]).log()), batch)
    assert values(terms) == {"labels": -0.95 * math.log(0.8) - 0.05 * math.log(0.2)}


def test_a_mixed_photo_pays_each_prototype_loss_by_its_share():
    """f = (1, 1) is at d = 1 from (0, 0) and d = 2 from (3, 1), and λ = 0.25."""
    head, features = Prototypes(2, 2), torch.ones(1, 2)
    head.points.data = torch.tensor([[0.0, 0], [3, 1]])
    batch = Batch(NOTHING, torch.tensor([[0.25, 0.75]]))
    objective = objective_of(Loss(labels=1, prototype_pull=0.1), batch, torch.eye(2))
    assert values(objective(Seen(NOTHING, features, head(features)), batch)) == {
        "labels": 0.25 * math.log(1 + 1 / math.e) + 0.75 * math.log(1 + math.e),
        "prototype_pull": 0.1 * (0.25 * 1 + 0.75 * 2) / 2,
    }


def test_reciprocal_points_favour_the_class_whose_point_is_far():
    """With the same points, the logits are d − f · p = (1 − 0, 2 − 4), and R = 0.5."""
    head, features = ReciprocalPoints(2, 2), torch.ones(1, 2)
    head.points.data = torch.tensor([[0.0, 0], [3, 1]])
    batch = Batch(NOTHING, torch.tensor([[0.0, 1]]))
    objective = objective_of(Loss(labels=1, reciprocal_margin=0.1), batch, torch.eye(2), head)
    objective.terms["reciprocal_margin"].radius.data.fill_(0.5)
    assert values(objective(Seen(NOTHING, features, head(features)), batch)) == {
        "labels": math.log(1 + math.e**3),
        "reciprocal_margin": 0.1 * (2 - 0.5),
    }


def test_the_student_and_the_discriminator_want_opposite_things():
    """D says 0.9 for the teacher's logits and 0.2 for the student's."""
    batch = Batch(NOTHING, torch.eye(2)[:1], torch.tensor([[0.9, 0.1]]).log())
    seen = Seen(NOTHING, NOTHING, torch.tensor([[0.2, 0.8]]).log())
    objective = objective_of(Loss(adversarial=1), batch, torch.eye(2))
    (discriminator,) = objective.rivals()
    discriminator.layers = torch.nn.Linear(2, 1, bias=False)
    discriminator.layers.weight.data = torch.tensor([[1.0, -1]])
    assert values(objective(seen, batch)) == {"adversarial": -math.log(0.2)}
    assert discriminator.loss(None, seen, batch).item() == pytest.approx(-math.log(0.9 * 0.8))


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("mirrored", [False, True])
def test_a_view_shows_the_same_part_of_picture_and_map(mirrored, turns):
    ramp = torch.arange(256.0).expand(256, 256)
    picture = torch.stack([ramp, ramp.T, ramp * 0])
    view = View(0.125, 0.375, 0.75, 0.5, mirrored, turns)
    of_picture = view.of_picture(picture.to(torch.uint8), 64).float()
    pool = torch.nn.functional.avg_pool2d
    torch.testing.assert_close(
        view.of_map(pool(picture, 32), 4), pool(of_picture, 16), atol=1, rtol=0
    )
