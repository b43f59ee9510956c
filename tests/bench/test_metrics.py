import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics as sklearn

from pocketderm_bench import intervals, metrics
from pocketderm_bench.intervals import Bootstrap
from pocketderm_bench.robustness import corruption_error


def estimate(statistic, groups):
    return Bootstrap.of(list(groups)).estimate({"it": statistic})["it"]


def value(statistic, photos):
    return statistic.compute(np.ones((photos, 1))).item()


def test_weighted_metrics_are_scikit_learns():
    rng = np.random.default_rng(0)
    rows = np.arange(20, 220)
    truth, predicted = rng.integers(3, size=(2, 200))
    scores = (rng.normal(size=200) + (truth == 0)).round(1)  # with ties
    weights = rng.integers(4, size=(230, 5)).astype(float)

    def fpr95(w):
        false, true, _ = sklearn.roc_curve(
            truth == 0, scores, sample_weight=w, drop_intermediate=False
        )
        return false[np.argmax(true >= 0.95)]

    def macro(beta):
        return metrics.average(
            [metrics.f_score(rows, truth == k, predicted == k, beta) for k in range(3)]
        )

    pair = truth, predicted
    for ours, theirs in [
        (metrics.fpr95(rows, truth == 0, scores), fpr95),
        (
            metrics.auroc(rows, truth == 0, scores),
            lambda w: sklearn.roc_auc_score(truth == 0, scores, sample_weight=w),
        ),
        (metrics.kappa(rows, *pair), lambda w: sklearn.cohen_kappa_score(*pair, sample_weight=w)),
        (macro(1), lambda w: sklearn.f1_score(*pair, average="macro", sample_weight=w)),
        (macro(0), lambda w: sklearn.precision_score(*pair, average="macro", sample_weight=w)),
    ]:
        assert ours.compute(weights) == pytest.approx([theirs(w) for w in weights[rows].T])


def test_calibration_error_and_risk_worked_on_paper():
    rows, right = np.arange(4), np.array([True, False, True, True])
    confidence = np.array([0.99, 0.95, 0.62, 0.62])
    # Two bins of two photos: |0.5 − 0.97| and |1 − 0.62|.
    assert value(metrics.calibration_error(rows, right, confidence), 4) == pytest.approx(0.425)
    # The risk is 0, then 1/2, then 1/4 for both photos that tie.
    assert value(metrics.aurc(rows, right, confidence), 4) == pytest.approx(0.25)


def test_mce_is_a_mean_of_ratios_of_sums():
    def wrong(*counts):
        return np.arange(10)[:, None, None] < np.array(counts)

    mine = wrong([1, 1, 2, 2, 4], [0, 0, 0, 1, 2])  # 10 and 3 errors
    theirs = wrong([2, 3, 4, 5, 6], [0, 0, 0, 0, 2])  # 20 and 2
    rows = np.arange(10)
    assert value(corruption_error(rows, mine[:, :1], theirs[:, :1]), 10) == pytest.approx(50)
    # (50 + 150) / 2, where the ratio of all errors would be 59.
    assert value(corruption_error(rows, mine, theirs), 10) == pytest.approx(100)
    assert estimate(corruption_error(rows, mine, theirs & False), rows) is None
    # Some resamples miss the reference's only two errors on the second corruption.
    figure = estimate(corruption_error(rows, mine | True, theirs), rows)
    assert figure.low < figure.value
    assert figure.high is None


def test_the_interval_counts_groups_and_not_photos():
    exact = binomtest(140, 200).proportion_ci()
    for copies in (1, 5):
        groups = np.arange(200).repeat(copies)
        figure = estimate(metrics.mean(np.arange(len(groups)), groups < 140), groups)
        assert (figure.low, figure.high) == pytest.approx(tuple(exact), abs=0.015)
        assert (figure.n, figure.groups) == (200 * copies, 200)


def test_auroc_has_delongs_interval():
    scores = np.random.default_rng(1).normal(size=400) + (positive := np.arange(400) < 150)
    wins = scores[positive, None] > scores[~positive]
    error = np.sqrt(wins.mean(1).var(ddof=1) / 150 + wins.mean(0).var(ddof=1) / 250)
    figure = estimate(metrics.auroc(np.arange(400), positive, scores), range(400))
    expected = wins.mean() + np.array([-1.96, 1.96]) * error
    assert [figure.low, figure.high] == pytest.approx(expected, abs=0.008)


def test_too_few_photos_never_give_a_tight_interval():
    rows = np.arange(10)
    assert estimate(metrics.mean(rows, rows < 0), rows).high == pytest.approx(1 - 0.025**0.1)
    perfect = estimate(metrics.auroc(rows, rows > 6, rows * 1.0), rows)
    assert (perfect.value, perfect.low) == (1, pytest.approx(0.025 ** (1 / 3)))
    one_patient = estimate(metrics.mean(rows, rows < 5), ["a"] * 10)
    assert str(one_patient) == "0.500 (no interval), n = 10"
    assert estimate(metrics.auroc(rows, rows < 0, rows * 1.0), rows) is None


def test_a_paired_difference_cancels_what_the_models_share():
    rows = np.arange(400)
    figure = estimate(metrics.mean(rows, rows < 212) - metrics.mean(rows, rows < 200), rows)
    assert figure.value == pytest.approx(0.03)
    # The twelve photos that differ decide it; each accuracy alone is uncertain by 0.05.
    exact = binomtest(12, 400).proportion_ci()
    assert (figure.low, figure.high) == pytest.approx(tuple(exact), abs=0.006)


def test_resamples_come_in_blocks_that_change_nothing(monkeypatch):
    rows, sizes = np.arange(300), []
    share = metrics.mean(rows, rows < 100)
    whole = estimate(share, rows)

    def watched(weights):
        sizes.append(weights.size)
        return share.compute(weights)

    monkeypatch.setattr(intervals, "_BLOCK", 2100)
    assert estimate(intervals.Statistic(watched, [rows]), rows) == whole
    assert (max(sizes), sum(sizes)) == (2100, 300 * 1001)
