import math

import pytest
import torch

from pocketderm_train.augmentation import View
from pocketderm_train.batches import Batch
from pocketderm_train.losses import Objective, Setting
from pocketderm_train.recipe import Loss
from pocketderm_train.student import Seen


def test_terms_match_values_worked_out_on_paper():
    """One labelled photo with probabilities (9, 1, 1) / 11, and one outlier with (2, 1, 1) / 4."""
    logits = torch.tensor([[9.0, 1, 1], [2, 1, 1]]).log()
    features = torch.tensor([[1.0, 0], [0, 1]])
    taught = torch.tensor([[2.0, 0], [1, 0]])
    batch = Batch(torch.empty(2), torch.tensor([0]), torch.zeros(1, 3), taught)
    loss = Loss(labels=2, teacher_logits=1, teacher_features=1, outliers=1, temperature=2)
    objective = Objective(Setting(loss, 2, batch, torch.eye(2)[[0, 0, 1]]))
    objective.terms["teacher_features"].projection = torch.nn.Identity()

    terms = objective(Seen(torch.empty(2), features, logits), batch)
    assert {name: term.item() for name, term in terms.items()} == pytest.approx(
        {
            "labels": 2 * math.log(11 / 9),
            # At T = 2 the student gives (3, 1, 1) / 5, and the teacher a third each.
            "teacher_logits": 4 * (math.log(5 / 9) + 2 * math.log(5 / 3)) / 3,
            "teacher_features": 0.5,
            "outliers": -(math.log(3 / 4) + math.log(1 / 4)) / 2,
        },
        rel=1e-5,
    )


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
