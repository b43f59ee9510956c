import numpy as np
import pytest
import torch
from PIL import ImageFilter, ImageOps
from scipy.spatial.distance import cdist
from sklearn.covariance import ledoit_wolf

from pocketderm_export.drawings import PATTERNS, draw_skin
from pocketderm_train.calibration import fit_temperature
from pocketderm_train.novelty import Mahalanobis
from pocketderm_train.photo_checks import PhotoChecks
from pocketderm_train.thresholds import class_thresholds, lower_bound


def singles(n):
    return np.arange(n).astype(str)


def test_the_bound_is_the_conformal_order_statistic():
    # k = ⌊(29 + 1) × 0.1⌋ = 3, and the bound sits between the 2nd and 3rd smallest.
    assert lower_bound(np.arange(1.0, 30), singles(29), 0.1) == 2.5


def test_a_guarantee_needs_nine_groups_however_many_photos():
    assert lower_bound(np.arange(1.0, 81), singles(8).repeat(10), 1 - 0.9) is None
    assert 0.9 < lower_bound(np.arange(1.0, 10), singles(9), 1 - 0.9) < 1


def test_new_scores_are_covered_at_the_stated_rate():
    rng = np.random.default_rng(0)
    bounds = [lower_bound(rng.uniform(size=99), singles(99), 0.1) for _ in range(1000)]
    assert 0.09 < np.mean(bounds) <= 0.1  # a uniform score falls below b with probability b


def test_a_thin_class_shares_the_pooled_threshold():
    truth = np.array([0] * 19 + [1] * 3)
    own = np.concatenate([np.linspace(0.5, 0.86, 19), [0.1, 0.2, 0.3]])
    probabilities = np.where(truth[:, None] == [0, 1], own[:, None], 1 - own[:, None])
    thresholds, thin = class_thresholds(probabilities, truth, singles(22), 0.9)
    assert thresholds == pytest.approx([0.51, 0.15])
    assert thin == [1]


def test_temperature_undoes_overconfidence():
    torch.manual_seed(0)
    logits = 2 * torch.randn(20_000, 4)
    conditions = torch.multinomial(logits.softmax(1), 1)[:, 0]
    membership = torch.eye(3)[[0, 1, 2, 2]]
    assert fit_temperature(3 * logits, conditions.clamp_max(2), membership) == pytest.approx(
        3, 0.04
    )


@pytest.mark.parametrize("rank", [2, 7])
def test_novelty_is_the_mahalanobis_distance_by_scipy(rank):
    torch.manual_seed(0)
    classes = torch.arange(300) % 3
    features = torch.randn(300, 8) * torch.linspace(0.2, 2, 8) + 3 * torch.eye(8)[classes]
    scorer = Mahalanobis(8, 3, rank)
    scorer.fit(features, classes)

    unit = (features / features.norm(dim=1, keepdim=True)).double().numpy()
    means = np.stack([unit[classes == k].mean(0) for k in range(3)])
    variances, directions = np.linalg.eigh(ledoit_wolf(unit - means[classes.numpy()])[0])
    variances[:-rank] = variances[:-rank].mean()
    inverse = directions / variances @ directions.T
    expected = cdist(unit, means, "mahalanobis", VI=inverse).min(1) ** 2 / 8
    np.testing.assert_allclose(scorer(features, None)[:, 0], expected, rtol=1e-3)


class TestPhotoChecks:
    @staticmethod
    def image(pictures):
        return torch.tensor(np.stack(pictures) / 255, dtype=torch.float32)

    @pytest.fixture
    def light_skin(self):
        return [draw_skin(PATTERNS[n % 3], (160, 160), 4 * n) for n in range(30)]

    @pytest.fixture
    def flags(self, light_skin):
        checks = PhotoChecks()
        checks.fit(checks.qualities(self.image(light_skin)), singles(30), 0.02)
        return lambda pictures: checks(checks.qualities(self.image(pictures))).mean(0).tolist()

    def test_each_fault_gets_its_own_problem(self, light_skin, flags):
        assert flags(light_skin) == [0, 0, 0]
        assert flags([p.point(lambda v: v // 10) for p in light_skin]) == [1, 0, 0]
        assert flags([p.point(lambda v: 225 + v // 10) for p in light_skin]) == [0, 1, 0]
        assert flags([p.filter(ImageFilter.GaussianBlur(4)) for p in light_skin]) == [0, 0, 1]

    def test_a_backdrop_does_not_speak_for_the_skin(self, light_skin, flags):
        def framed(picture, colour):
            return ImageOps.expand(picture.resize((100, 100)), 30, colour)

        assert flags([framed(p, "white") for p in light_skin]) == [0, 0, 0]
        burnt = [p.point(lambda v: 225 + v // 10) for p in light_skin]
        assert flags([framed(p, "black") for p in burnt]) == [0, 1, 0]

    def test_dark_skin_is_not_a_dark_photo(self, light_skin, flags):
        darkest_monk_tone = np.array([41, 36, 32])
        toned = [(p / np.mean(p, (0, 1)) * darkest_monk_tone).round() for p in light_skin]
        assert flags(toned) == [0, 0, 0]
