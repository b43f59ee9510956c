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
_MAX_BINS = 10
_GROUPS_PER_BIN = 10


@dataclass(frozen=True)
class Shortcut:
    """A rule: "it is `label` where `column` is one of `values`"."""

    column: str
    label: str
    values: tuple[str, ...]
    """The commonest first."""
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
    """A rule picks a photo if, without that photo, its value is commoner in the label than outside.

    Leaving each out keeps a column of ids from predicting anything. The test is Fisher's.
    """
    values, value_of = _numbered(cells)
    labels, label_of = _numbered([sample.label for sample in samples])
    totals, n, rules = np.bincount(value_of), len(samples), []
    for number, label in enumerate(labels):
        mine = label_of == number
        count = int(mine.sum())
        inside = np.bincount(value_of[mine], minlength=len(values))
        outside = totals - inside
        rate_inside = (inside[value_of] - mine) / np.maximum(count - mine, 1)
        rate_outside = (outside[value_of] - ~mine) / np.maximum(n - count - ~mine, 1)
        picked = rate_inside > rate_outside
        hits, strays = picked & mine, picked & ~mine
        shares = float(hits.sum() / count), float(strays.sum() / (n - count))
        if shares[0] - shares[1] < _MIN_GAP:
            continue
        if hypergeom.sf(hits.sum() - 1, n, count, picked.sum()) < significance / len(labels):
            telling = sorted(set(value_of[hits]), key=lambda value: (-inside[value], value))
            named = tuple(values[value] or "(empty)" for value in telling)
            rules.append(Shortcut(column, label, named, *shares, samples[hits.argmax()].image))
    return rules


def _numbered(cells: Sequence[str]) -> tuple[list[str], NDArray[np.intp]]:
    numbers: Mapping[str, int] = {cell: n for n, cell in enumerate(sorted(set(cells)))}
    return list(numbers), np.array([numbers[cell] for cell in cells])


def _binned(cells: Sequence[str], prefix: str = "") -> list[str]:
    """Many different numbers become ranges of about equal counts. Other cells stay as they are."""
    numbers = {cell: number for cell in set(cells) if math.isfinite(number := _number(cell))}
    bins = min(_MAX_BINS, max(2, len(cells) // _GROUPS_PER_BIN))
    ranges = {}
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
