"""Columns and image sizes that give a label away, so that a model needn't look at the skin."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.stats import hypergeom

from pocketderm_train.samples import Sample

IMAGE_SIZE = "image size"

_MIN_GAP = 0.4  # between the share of a label's groups that a rule picks, and that of the rest
_FALSE_ALARM_RATE = 0.01  # for the whole audit, by Bonferroni's correction
_MIN_GROUPS_PER_VALUE = 3
_MAX_VALUES = 30  # in one rule
_MAX_BINS = 10
_GROUPS_PER_BIN = 10


@dataclass(frozen=True)
class Shortcut:
    """A rule: "it is `label` where `column` is one of `values`"."""

    column: str
    label: str
    values: tuple[str, ...]
    """The most telling first."""
    share_of_label: float
    share_of_others: float
    example: str
    """A photo of the label that the rule picks."""


def find_shortcuts(samples: Sequence[Sample], sizes: Sequence[tuple[int, int]]) -> list[Shortcut]:
    """The strongest rule for each column and label, where it is strong and no accident.

    Photos of one group are not independent, so each group counts once for each of its labels.
    """
    chosen = list({(s.group, s.label): n for n, s in enumerate(samples)}.values())
    samples, sizes = [samples[n] for n in chosen], [sizes[n] for n in chosen]
    if len({sample.label for sample in samples}) < 2:
        return []
    views = [
        (IMAGE_SIZE, [f"{width}×{height}" for width, height in sizes]),
        (IMAGE_SIZE, _binned([str(min(size)) for size in sizes], "short side ")),
        (IMAGE_SIZE, _binned([f"{w / h:.2f}" for w, h in sizes], "width/height ")),
    ]
    names = dict.fromkeys(name for sample in samples for name in sample.columns)
    if any("fit" in name and "patrick" in name for name in names):
        names.pop("skin_type", None)  # which only respells that column
    for name in names:
        cells = [sample.columns.get(name, "") for sample in samples]
        views.append((name, _binned(cells)))
    best: dict[tuple[str, str], Shortcut] = {}
    for column, values in views:
        for rule in _rules(column, values, samples, _FALSE_ALARM_RATE / len(views)):
            key = (column, rule.label)
            best[key] = max(best.get(key, rule), rule, key=_gap)
    return sorted(best.values(), key=_gap, reverse=True)


def _gap(rule: Shortcut) -> float:
    return rule.share_of_label - rule.share_of_others


def _rules(
    column: str, cells: Sequence[str], samples: Sequence[Sample], significance: float
) -> list[Shortcut]:
    """For each label, the surest rule among its one, two, three… most telling values.

    The test is Fisher's, times the number of rules of that length that might have been chosen. So
    a column of ids, which has a perfect rule for any labelling, predicts nothing.
    """
    values, value_of = _numbered(cells)
    labels, label_of = _numbered([sample.label for sample in samples])
    totals, n, rules = np.bincount(value_of), len(samples), []
    common = np.flatnonzero(totals >= _MIN_GROUPS_PER_VALUE)
    for number, label in enumerate(labels):
        mine = label_of == number
        count = int(mine.sum())
        inside = np.bincount(value_of[mine], minlength=len(values))
        gaps = inside / count - (totals - inside) / (n - count)
        telling = common[np.argsort(-gaps[common], kind="stable")][:_MAX_VALUES]
        telling = telling[gaps[telling] > 0]
        hits, picked = inside[telling].cumsum(), totals[telling].cumsum()
        log_p = {
            last: hypergeom.logsf(hits[last] - 1, n, count, picked[last])
            + math.log(math.comb(len(common), last + 1) * min(len(common), _MAX_VALUES))
            for last in np.flatnonzero(gaps[telling].cumsum() >= _MIN_GAP).tolist()
        }
        if log_p and min(log_p.values()) < math.log(significance / len(labels)):
            last = min(log_p, key=log_p.__getitem__)
            named = tuple(values[value] or "(empty)" for value in telling[: last + 1])
            shares = float(hits[last] / count), float((picked[last] - hits[last]) / (n - count))
            example = samples[(mine & (value_of == telling[0])).argmax()].image
            rules.append(Shortcut(column, label, named, *shares, example))
    return rules


def _numbered(cells: Sequence[str]) -> tuple[list[str], NDArray[np.intp]]:
    numbers: Mapping[str, int] = {cell: n for n, cell in enumerate(sorted(set(cells)))}
    return list(numbers), np.array([numbers[cell] for cell in cells])


def _binned(cells: Sequence[str], prefix: str = "") -> list[str]:
    """Many different numbers become ranges of about equal counts. Other cells stay as they are."""
    numbers = {cell: number for cell in set(cells) if math.isfinite(number := _number(cell))}
    bins = min(_MAX_BINS, max(2, len(cells) // _GROUPS_PER_BIN))
    ranges: dict[str, str] = {}
    if len(numbers) > bins:
        present = [numbers[cell] for cell in cells if cell in numbers]
        edges = np.quantile(present, np.linspace(0, 1, bins + 1)[1:-1])
        members: dict[int, list[str]] = {}
        for cell in sorted(numbers, key=lambda cell: (numbers[cell], cell)):
            members.setdefault(int(np.searchsorted(edges, numbers[cell])), []).append(cell)
        for run in members.values():
            ranges |= dict.fromkeys(run, f"{run[0]} to {run[-1]}" if run[1:] else run[0])
    return [prefix + ranges.get(cell, cell) for cell in cells]


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return math.nan
