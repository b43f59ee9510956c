"""Outcomes to a report: the tree that report.json holds, with a `Figure` for each figure."""

import importlib.metadata
import operator
from collections.abc import Sequence

import numpy as np

from pocketderm_bench import corruptions
from pocketderm_bench.curves import curves_of
from pocketderm_bench.figures import LabelSets, known_statistics, unknown_statistics
from pocketderm_bench.intervals import RESAMPLES, Rows, Tree, map_leaves
from pocketderm_bench.metrics import CALIBRATION_BINS
from pocketderm_bench.outcomes import Identity, Outcomes
from pocketderm_bench.robustness import corruption_statistics
from pocketderm_bench.selection import CONDITIONS, KNOWN, cell
from pocketderm_train.dataset import Sample
from pocketderm_train.errors import DataError

NOT_GIVEN = "(not given)"

_CATCH_ALL = "other"
_MAX_VALUES = 30


def build_report(
    outcomes: Outcomes,
    *,
    by: Sequence[str] = (),
    matched_as: Sequence[Sequence[str]] = (),
    notes: Sequence[str] = (),
) -> Tree:
    """Every figure with its interval, and the numbers behind the plots. See `evaluate`."""
    report: Tree = {
        "pocketderm": importlib.metadata.version("pocketderm"),
        "models": [_described(model) for model in outcomes.models],
        "data": {
            "name": outcomes.dataset.root.name,
            "split": outcomes.split,
            "known": len(outcomes.known),
            "subsets": {name: list(labels) for name, labels in outcomes.subsets.items()},
            "left_out": list(outcomes.left_out),
        },
        "notes": list(dict.fromkeys([*notes, *outcomes.notes])),
        "method": {"resamples": RESAMPLES, "calibration_bins": CALIBRATION_BINS},
    }
    if corrupted := outcomes.corrupted:
        report["method"] |= {
            "corruption_library": corrupted.library,
            "corruption_side": corruptions.SIDE,
            "references": [_described(model) for model in corrupted.references],
        }
    figures = outcomes.bootstrap().estimate(statistics_of(outcomes, by, matched_as))
    return report | figures | {"curves": curves_of(outcomes)}


def differences(
    first: Outcomes,
    second: Outcomes,
    *,
    by: Sequence[str] = (),
    matched_as: Sequence[Sequence[str]] = (),
) -> Tree:
    """Each figure of `first` minus that of `second`, with a paired interval, in the same tree."""
    photos = [([(s.image, s.label) for s in o.dataset.samples], o.kinds) for o in (first, second)]
    sampled = {tuple(o.corrupted.rows) for o in (first, second) if o.corrupted}
    if photos[0] != photos[1] or len(sampled) > 1:
        raise DataError("a paired difference needs both models judged on the same photos")
    trees = (statistics_of(outcomes, by, matched_as) for outcomes in (first, second))
    return first.bootstrap().estimate(map_leaves(operator.sub, *trees))


def statistics_of(
    outcomes: Outcomes, by: Sequence[str] = (), matched_as: Sequence[Sequence[str]] = ()
) -> Tree:
    """The report's figures before they are estimated."""
    sets = label_sets(outcomes.answers.labels, matched_as)

    def within(rows: Rows) -> Tree:
        known = np.intersect1d(outcomes.known, rows)
        kinds = {kind: np.intersect1d(mine, rows) for kind, mine in outcomes.unknown.items()}
        tree: Tree = {"known": known_statistics(outcomes, known, sets)} if len(known) else {}
        tree["unknown"] = {
            kind: unknown_statistics(outcomes, mine, known, sets)
            for kind, mine in kinds.items()
            if len(mine)
        }
        if outcomes.corrupted and np.isin(outcomes.corrupted.rows, rows).any():
            tree["corruptions"] = corruption_statistics(outcomes, outcomes.corrupted, rows)
        return tree

    strata = rows_by(outcomes.dataset.samples, outcomes.kinds, by)
    return within(np.arange(len(outcomes.kinds))) | {"by": map_leaves(within, strata)}


def label_sets(labels: Sequence[str], together: Sequence[Sequence[str]]) -> LabelSets:
    """Each label alone, all but a catch-all `other`, and those asked for."""
    if strangers := {label for group in together for label in group} - set(labels):
        raise DataError(f"the model has no label {min(strangers)!r}; it has {', '.join(labels)}")
    named = [[label for label in labels if label != _CATCH_ALL]] if _CATCH_ALL in labels else []
    return {" or ".join(group): group for group in (*([k] for k in labels), *named, *together)}


def rows_by(
    samples: Sequence[Sample], kinds: Sequence[str], columns: Sequence[str]
) -> dict[str, dict[str, Rows]]:
    """For each column, the rows of each value. Photos from outside the data have none."""
    own = {row: s for row, s in enumerate(samples) if kinds[row] in (KNOWN, CONDITIONS)}
    filled = {name for sample in own.values() for name in sample.columns} | {"label", "condition"}
    filled = {name for name in filled if any(cell(sample, name) for sample in own.values())}
    found = {}
    for column in map(str.lower, columns):
        if column not in filled:
            raise DataError(
                f"these photos have no column {column!r}; they have {', '.join(sorted(filled))}"
            )
        rows: dict[str, list[int]] = {}
        for row, sample in own.items():
            rows.setdefault(cell(sample, column) or NOT_GIVEN, []).append(row)
        if len(rows) > _MAX_VALUES:
            raise DataError(
                f"the column {column!r} has {len(rows)} values: add one that bands them into "
                f"at most {_MAX_VALUES}"
            )
        order = sorted(rows, key=lambda value: (value == NOT_GIVEN, _number(value), value))
        found[column] = {value: np.array(rows[value]) for value in order}
    return found


def _number(value: str) -> float:
    return float(value) if value.replace(".", "", 1).isdecimal() else np.inf


def _described(model: Identity) -> Tree:
    return {"file": model.file} | model.description.to_json()
