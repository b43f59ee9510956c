import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import balanced_accuracy_score

from pocketderm import Result, Verdict
from pocketderm_bench.accuracy import known_figures, share, unfamiliar_figures
from pocketderm_train.dataset import Sample


def result(top, verdict="match", novelty=0.0):
    candidates = {"match": (top,), "uncertain": ("a", "b")}.get(verdict, ())
    probabilities = {label: float(label == top) for label in "ab"}
    return Result(Verdict(verdict), None, candidates, probabilities, novelty, (), np.zeros((1, 1)))


def test_known_figures():
    truth, tops = "aaaabb", "aaabba"
    verdicts = ["match", "match", "retake", "uncertain", "unknown", "match"]
    samples = [Sample(str(n), label) for n, label in enumerate(truth)]
    figures = known_figures(samples, list(map(result, tops, verdicts)))
    assert figures["balanced accuracy"].value == balanced_accuracy_score(list(truth), list(tops))
    assert (figures["matches that are right"].value, figures["matches that are right"].n) == (
        2 / 3,
        3,
    )
    assert figures["true label among candidates, judged photos"].value == 3 / 4
    assert figures["true label among candidates, all photos"].value == 3 / 6


def test_unfamiliar_photos_are_the_positive_class():
    strangers, known = ([result("a", novelty=n) for n in scores] for scores in ((2, 4), (1, 3)))
    figures = unfamiliar_figures(strangers, ["s", "t"], known, ["k", "l"])
    assert figures["novelty AUROC against test"].value == 3 / 4


def test_the_interval_counts_groups_and_not_photos():
    hits, groups = np.arange(200) < 140, np.arange(200).astype(str)
    exact = binomtest(140, 200).proportion_ci()
    for figure in (share(hits, groups), share(hits.repeat(5), groups.repeat(5))):
        assert (figure.low, figure.high) == pytest.approx(tuple(exact), abs=0.015)


def test_no_hits_still_has_an_interval():
    assert share(np.zeros(10, bool), np.arange(10).astype(str)).high == pytest.approx(
        1 - 0.025**0.1
    )
