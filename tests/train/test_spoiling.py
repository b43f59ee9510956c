import numpy as np
import pytest
import torch

from pocketderm_export.drawings import draw_skin
from pocketderm_train import spoiling

SPOILERS = [spoiling.retoned, spoiling.smeared, spoiling.veiled, spoiling.rewatermarked]


def drawing(side):
    return torch.tensor(np.asarray(draw_skin("spots", (side, side)))).permute(2, 0, 1)


def many(spoil, picture):
    torch.manual_seed(0)
    return torch.stack([spoil(picture) for _ in range(40)])


@pytest.mark.parametrize("side", [32, 45, 128])
@pytest.mark.parametrize("spoil", SPOILERS)
def test_each_is_seeded_and_varied_and_leaves_its_input_alone(spoil, side):
    picture = drawing(side)
    spoiled = many(spoil, picture)
    assert (spoiled.dtype, spoiled.shape[1:]) == (torch.uint8, picture.shape)
    assert torch.equal(spoiled, many(spoil, picture))
    assert len(spoiled.unique(dim=0)) > 10
    assert torch.equal(picture, drawing(side))


def test_skin_stays_red():
    red, green, blue = many(spoiling.retoned, drawing(64)).float().mean((2, 3)).T
    assert ((red >= green) & (green >= blue)).all()


def test_smearing_keeps_the_light_where_it_is():
    picture = torch.zeros(3, 64, 64, dtype=torch.uint8)
    picture[:, :, 32:] = 200
    smeared = many(spoiling.smeared, picture).float()
    assert smeared[..., :8].max() <= 1
    assert smeared[..., -8:].min() >= 199
    assert smeared[..., 31].mean() > 20


def test_a_watermark_is_hidden_and_half_the_pictures_get_another():
    plain = torch.full((3, 200, 200), 90, dtype=torch.uint8)
    marked = plain.clone()
    marked[:, 93:107, 50:150] = 255
    spoiled = many(spoiling.rewatermarked, marked)
    assert torch.equal(spoiled, many(spoiling.rewatermarked, plain))
    assert 12 <= (spoiled == plain).flatten(1).all(1).sum() <= 28
