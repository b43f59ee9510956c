"""Every figure of a report, named and defined. docs/evaluating.md says each one in words."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np

from pocketderm import Verdict
from pocketderm_bench import metrics
from pocketderm_bench.answers import Answers
from pocketderm_bench.intervals import Rows, Statistic, Tree
from pocketderm_bench.metrics import Flags, Scores, average, mean, share
from pocketderm_bench.outcomes import Outcomes

LabelSets: TypeAlias = Mapping[str, Sequence[str]]
"""The labels that a match is counted towards, alone or together, by name."""

_SMALLEST_PROBABILITY = 1e-7  # about float32's step below 1


def known_statistics(outcomes: Outcomes, rows: Rows, label_sets: LabelSets) -> Tree:
    """For photos of the classes that the model was taught."""
    answers, truth = outcomes.answers[rows], outcomes.truth(rows)
    right, covered = answers.right(truth), answers.covered(truth)
    judged = answers.got(Verdict.MATCH, Verdict.UNCERTAIN)
    actual = answers.positions(truth)[:, None] == np.arange(len(answers.labels))
    predicted = answers.likeliest[:, None] == np.arange(len(answers.labels))
    probabilities, candidates = answers.probabilities, answers.candidates
    wrongly_matched = answers.wrongly_matched(truth)

    classes = {}
    for k, label in enumerate(answers.labels):
        mine, said = actual[:, k], predicted[:, k]
        classes[label] = {
            "sensitivity": share(rows, said, mine),
            "specificity": share(rows, ~said, ~mine),
            "precision": share(rows, mine, said),
            "f1": metrics.f_score(rows, mine, said),
            "auroc": metrics.auroc(rows, mine, probabilities[:, k]),
            "coverage_all": share(rows, covered, mine),
            "coverage_judged": share(rows, covered, mine & judged),
            "candidate_for_others": share(rows, candidates[:, k], ~mine),
            "matches_right": share(rows, mine, answers.matched_as([label])),
            "wrongly_matched": share(rows, wrongly_matched, mine),
            **_verdicts(rows[mine], answers[mine], label_sets),
        }

    def macro(name: str) -> Statistic:
        return average([figures[name] for figures in classes.values()])

    precisions = [
        metrics.f_score(rows, *pair, beta=0) for pair in zip(actual.T, predicted.T, strict=True)
    ]
    surprise = -np.log(np.maximum(probabilities[actual], _SMALLEST_PROBABILITY))
    return {
        "accuracy": mean(rows, right),
        "balanced_accuracy": macro("sensitivity"),
        "macro_precision": average(precisions),
        "macro_f1": macro("f1"),
        "macro_auroc": macro("auroc"),
        "kappa": metrics.kappa(rows, answers.positions(truth), answers.likeliest),
        "subsets": {
            name: share(rows, right, np.isin(truth, labels))
            for name, labels in outcomes.subsets.items()
        },
        "ece": metrics.calibration_error(rows, right, answers.confidence),
        "nll": mean(rows, surprise, proportion=False),
        "brier": mean(rows, ((probabilities - actual) ** 2).sum(1), proportion=False),
        "aurc": metrics.aurc(rows, right, answers.confidence),
        **_verdicts(rows, answers, label_sets),
        "matches_right": share(rows, covered, answers.got(Verdict.MATCH)),
        "wrongly_matched": mean(rows, wrongly_matched),
        "coverage_all": mean(rows, covered),
        "coverage_judged": share(rows, covered, judged),
        "candidates_per_photo": mean(rows[judged], candidates[judged].sum(1), proportion=False),
        "classes": classes,
    }


def unknown_statistics(outcomes: Outcomes, rows: Rows, known: Rows, label_sets: LabelSets) -> Tree:
    """For photos that the model should reject, set against the `known` ones."""
    both = np.concatenate([known, rows])
    unfamiliar = np.arange(len(both)) >= len(known)

    def separation(scores: Scores) -> Tree:
        return _separation(both, unfamiliar, scores[both], outcomes.folds[both])

    return {
        **separation(outcomes.answers.novelty),
        **_verdicts(rows, outcomes.answers[rows], label_sets),
        "scorers": {name: separation(scores) for name, scores in outcomes.scores.items()},
    }


def _separation(rows: Rows, unfamiliar: Flags, scores: Scores, folds: Rows) -> Tree:
    """Each fold's model has a scale of its own, so scores are compared only within a fold."""
    ways = {
        "auroc": (metrics.auroc, unfamiliar, scores),
        "fpr95": (metrics.fpr95, ~unfamiliar, -scores),
        "fpr95_unknown_positive": (metrics.fpr95, unfamiliar, scores),
    }
    members = [folds == fold for fold in np.unique(folds)]
    sides = [rows[unfamiliar], rows[~unfamiliar]]
    return {
        name: Statistic(
            average([metric(rows[m], positive[m], signed[m]) for m in members]).compute, sides
        )
        for name, (metric, positive, signed) in ways.items()
    }


def _verdicts(rows: Rows, answers: Answers, label_sets: LabelSets) -> Tree:
    return {
        "verdicts": {verdict.value: mean(rows, answers.got(verdict)) for verdict in Verdict},
        "matched_as": {k: mean(rows, answers.matched_as(v)) for k, v in label_sets.items()},
    }
