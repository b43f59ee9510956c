import base64
import dataclasses
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from sklearn import metrics as sklearn

from pocketderm import PocketdermError, Result, Verdict
from pocketderm_bench.answers import Answers
from pocketderm_bench.corruptions import CORRUPTIONS
from pocketderm_bench.evaluation import write_report
from pocketderm_bench.outcomes import Corrupted, Identity, Outcomes, pool
from pocketderm_bench.report import build_report, differences
from pocketderm_train.dataset import Dataset, Sample

LABELS = ("a", "b", "other")


def result(top, verdict="match", novelty=0.0, labels=LABELS, probabilities=None):
    candidates = {"match": (top,), "uncertain": labels[:2]}.get(verdict, ())
    if probabilities is None:
        probabilities = [0.8 if label == top else 0.1 for label in labels]
    by_label = dict(zip(labels, probabilities, strict=True))
    return Result(Verdict(verdict), None, candidates, by_label, novelty, (), np.zeros((1, 1)))


@pytest.fixture
def outcomes(rash):
    def build(truth, results, sources=None, first=0, **fields):
        labels = tuple(results[0].probabilities)
        description = dataclasses.replace(rash.description, labels=labels, display_names=labels)
        samples = tuple(
            Sample(str(first + n), label, columns={"source": sources[n]} if sources else {})
            for n, label in enumerate(truth)
        )
        return Outcomes(
            models=(Identity(description, "model.tflite"),),
            split="test",
            dataset=Dataset(Path("data"), samples),
            kinds=tuple("" if label in labels else "conditions" for label in truth),
            folds=np.zeros(len(truth), int),
            answers=Answers.of(labels, results),
            **fields,
        )

    return build


def corrupted(rows, tops, reference_tops):
    """`tops` gives a picture's answer from its photo, corruption and severity."""

    def answers(rule):
        found = [rule(r, name, s) for r in rows for name in CORRUPTIONS for s in range(1, 6)]
        return Answers(LABELS, Answers.of(LABELS, found).records.reshape(-1, 15, 5))

    return Corrupted(np.array(rows), answers(tops), "a library", answers(reference_tops))


def test_the_papers_metrics_are_scikit_learns(outcomes):
    rng = np.random.default_rng(0)
    truth = rng.choice(LABELS, 300, p=[0.6, 0.3, 0.1])
    chances = np.array([rng.dirichlet(1 + (np.array(LABELS) == label)) for label in truth])
    tops, sources = np.array(LABELS)[chances.argmax(1)], rng.choice(["web", "clinic"], 300)
    results = [result(top, probabilities=p) for top, p in zip(tops, chances, strict=True)]
    found = outcomes(truth.tolist(), results, sources.tolist(), subsets={"tail": ["b", "other"]})
    report = build_report(found, by=["Source"])

    for known, rows in [
        (report["known"], np.arange(300)),
        (report["by"]["source"]["web"]["known"], np.flatnonzero(sources == "web")),
    ]:
        y, said, p = truth[rows], tops[rows], chances[rows]
        expected = {
            "accuracy": sklearn.accuracy_score(y, said),
            "balanced_accuracy": sklearn.balanced_accuracy_score(y, said),
            "macro_precision": sklearn.precision_score(y, said, average="macro"),
            "macro_f1": sklearn.f1_score(y, said, average="macro"),
            "macro_auroc": sklearn.roc_auc_score(y, p, multi_class="ovr"),
            "kappa": sklearn.cohen_kappa_score(y, said),
            "nll": sklearn.log_loss(y, p),
            "brier": sklearn.brier_score_loss(y, p),
        }
        assert {name: known[name].value for name in expected} == pytest.approx(expected)
        assert {known[name].n for name in expected} == {len(rows)}
        expected = {
            "sensitivity": sklearn.recall_score(y == "b", said == "b"),
            "specificity": sklearn.recall_score(y != "b", said != "b"),
            "precision": sklearn.precision_score(y == "b", said == "b"),
            "f1": sklearn.f1_score(y == "b", said == "b"),
            "auroc": sklearn.roc_auc_score(y == "b", p[:, 1]),
        }
        assert {k: known["classes"]["b"][k].value for k in expected} == pytest.approx(expected)
        assert known["subsets"]["tail"].value == pytest.approx((y == said)[y != "a"].mean())
    assert report["curves"]["confusion"] == sklearn.confusion_matrix(truth, tops).tolist()


def test_verdicts_and_coverage_worked_on_paper(outcomes):
    verdicts = ["match", "match", "retake", "uncertain", "unknown", "match"]
    known = build_report(outcomes("aaaabb", list(map(result, "aaabba", verdicts))))["known"]
    assert (known["matches_right"].value, known["matches_right"].n) == (2 / 3, 3)
    assert (known["coverage_judged"].value, known["coverage_all"].value) == (3 / 4, 3 / 6)
    assert known["candidates_per_photo"].value == 5 / 4
    assert [figure.value for figure in known["verdicts"].values()] == [3 / 6, 1 / 6, 1 / 6, 1 / 6]
    b = known["classes"]["b"]
    assert (b["matched_as"]["a"].value, b["wrongly_matched"].value) == (1 / 2, 1 / 2)
    assert (b["candidate_for_others"].value, b["matches_right"]) == (1 / 4, None)
    assert known["classes"]["other"]["sensitivity"] is None


def test_unknown_photos_by_kind_source_and_scorer(outcomes):
    novelty = [1, 3, 5, 7, 2, 4, 8, 6]
    tops = [*"aaaaab", "other", "a"]
    results = list(map(result, tops, ["match"] * 7 + ["unknown"], novelty))
    found = outcomes("aaaaxxyy", results, "ppqqppqq", scores={"upside down": -np.array(novelty)})
    report = build_report(found, by=["source"], matched_as=[["b", "other"]])
    pooled = report["unknown"]["conditions"]
    assert (pooled["auroc"].value, pooled["auroc"].n) == (10 / 16, 8)
    # All four known photos pass at 7, and so do three unknown ones; at 2, three known are flagged.
    assert (pooled["fpr95"].value, pooled["fpr95_unknown_positive"].value) == (3 / 4, 3 / 4)
    y = report["unknown"]["condition: y"]
    assert (y["fpr95"].value, y["fpr95_unknown_positive"].value) == (1 / 2, 1 / 4)
    assert report["unknown"]["condition: x"]["auroc"].value == 3 / 8
    assert pooled["scorers"]["upside down"]["auroc"].value == 6 / 16
    assert report["by"]["source"]["q"]["unknown"]["conditions"]["auroc"].value == 3 / 4
    shares = {name: figure.value for name, figure in pooled["matched_as"].items()}
    assert shares == {"a": 0.25, "b": 0.25, "other": 0.25, "a or b": 0.5, "b or other": 0.5}


def test_outputs_that_are_not_finite_count_as_wrong_and_unfamiliar(outcomes, tmp_path):
    broken = result("a", "unknown", np.nan, probabilities=[np.nan] * 3)
    report = build_report(outcomes("aabx", [broken, result("a"), result("b"), broken]))
    assert report["known"]["accuracy"].value == 2 / 3
    assert report["unknown"]["conditions"]["auroc"].value == 2.5 / 3
    write_report(report, tmp_path)
    assert "NaN" not in (tmp_path / "report.json").read_text()


def test_mce_and_confident_errors_worked_on_paper(outcomes):
    def mine(row, name, severity):  # wrong in fog from severity 2, and otherwise at 5
        if name == "fog":
            return result("b" if severity >= 2 else "a")
        return result("b", "uncertain") if severity == 5 else result("a")

    def theirs(row, name, severity):
        return result("b" if severity >= 4 else "a")

    found = outcomes("baa", [result("a")] * 3, corrupted=corrupted([1, 2], mine, theirs))
    figures = build_report(found)["corruptions"]
    assert (figures["types"]["fog"]["ce"].value, figures["types"]["snow"]["ce"].value) == (200, 50)
    assert figures["mce"].value == pytest.approx((200 + 14 * 50) / 15)
    assert figures["mce_without_noise_blur_jpeg"].value == pytest.approx((200 + 6 * 50) / 7)
    assert figures["confidently_wrong"].value == pytest.approx(4 / 75)
    assert figures["severities"]["2"]["error"].value == pytest.approx(1 / 15)
    assert figures["types"]["fog"]["severities"]["2"]["error"].value == 1
    assert (figures["clean"]["error"].value, figures["error"].n) == (0, 2)


def test_folds_pool_with_novelty_on_their_own_scales(outcomes):
    def fold(truth, tops, first, scale):
        results = [result(top, novelty=scale + n) for n, top in enumerate(tops)]
        pictures = corrupted([1], lambda *_: results[1], lambda *_: result("other"))
        found = outcomes(truth, results, first=first, corrupted=pictures)
        samples = (*found.dataset.samples[:2], Sample("stranger", "x"))
        return dataclasses.replace(found, dataset=Dataset(found.dataset.root, samples))

    folds = [fold("aax", "aaa", 0, 0), fold("abx", "aaa", 10, 100)]
    report = build_report(pool(folds))
    assert (report["known"]["accuracy"].value, report["known"]["accuracy"].n) == (3 / 4, 4)
    pooled = report["unknown"]["conditions"]
    assert (pooled["auroc"].value, pooled["auroc"].n, pooled["verdicts"]["match"].n) == (1, 5, 1)
    assert report["corruptions"]["mce"].value == 50
    with pytest.raises(PocketdermError, match="more than one"):
        pool([folds[0], folds[0]])


def test_differences_are_paired_and_need_the_same_photos(outcomes):
    def model(right):
        return outcomes("a" * 100, [result("a" if n < right else "b") for n in range(100)])

    gain = differences(model(58), model(50))["known"]["accuracy"]
    assert gain.value == pytest.approx(0.08)
    assert 0.02 < gain.low < gain.high < 0.15
    with pytest.raises(PocketdermError, match="same photos"):
        differences(model(50), outcomes("a", [result("a")]))


def test_users_text_stays_text(outcomes, tmp_path):
    labels = ("<script>x</script>", r"$\frac{$", "_湿疹.1\a")
    results = [result(top, novelty=n, labels=labels) for n, top in enumerate([*labels, labels[0]])]
    found = outcomes([*labels, "<i>x"], results, ["<u>", "<u>", "{{ 7 }}", "items"])
    write_report(build_report(found, by=["source"], notes=["<marquee>"]), tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert not re.search("<script|<u>|<i>x|<marquee", page)
    assert "&lt;marquee&gt;" in page
    assert "{{ 7 }}" in page
    assert not re.search(r'(src|href)="(?!data:|#)', page)
    plots = dict(re.findall(r'alt="([^"]*)" src="data:image/svg\+xml;base64,([^"]*)', page))
    for name in ("Confusion matrix", "ROC of each class"):
        words = {
            t.strip() for t in ElementTree.fromstring(base64.b64decode(plots[name])).itertext()
        }
        assert {*labels[:2], "_湿疹.1?"} <= words
    written = json.loads((tmp_path / "report.json").read_text())
    assert tuple(written["known"]["classes"]) == labels
