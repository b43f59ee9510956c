"""A report's plots, as SVG, drawn from the report alone."""

import io
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.rcsetup import cycler
from matplotlib.ticker import MaxNLocator

from pocketderm_bench.intervals import Figure, Tree

# Okabe and Ito's palette, which most colour-blind readers can tell apart.
_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"]
_GREY = "#7a8583"
_STYLE: dict[str, Any] = {
    "axes.prop_cycle": cycler(linestyle=["-", "--", "-."]) * cycler(color=_COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 9.5,
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "svg.fonttype": "none",  # the browser draws the text, so any script shows
    "svg.hashsalt": "",  # the same report gives the same bytes
    "text.parse_math": False,  # a label may have dollar signs
}
_MAX_LINES = 12
_MAX_NAME = 26


def draw_plots(report: Tree) -> dict[str, bytes]:
    """Each plot that the report has the numbers for, by name."""
    plots = {}
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        for name, draw, numbers in _wanted(report):
            canvas = Canvas((4.4, 3.7), layout="constrained")
            draw(canvas.add_subplot(), numbers)
            file = io.BytesIO()
            canvas.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
            plots[name] = file.getvalue()
    return plots


def _wanted(report: Tree) -> Iterator[tuple[str, Callable[[Axes, Tree], None], Tree]]:
    curves = report["curves"]
    yield "novelty", _densities, curves["novelty"]
    if "known" in report:
        yield "confusion", _confusion, report
        yield "reliability", _reliability, curves
        yield "risk_coverage", _risk_coverage, report
        yield from ((name, _roc, curves[name]) for name in ("roc", "novelty_roc") if curves[name])
    if "corruptions" in report:
        yield "severity", _severity, report["corruptions"]
        yield "corruption_types", _corruption_types, report["corruptions"]["types"]


def _confusion(axes: Axes, report: Tree) -> None:
    counts, labels = np.array(report["curves"]["confusion"]), report["models"][0]["labels"]
    shares = counts / np.maximum(counts.sum(1, keepdims=True), 1)
    _grid(axes, shares, counts.astype(str), labels, labels)
    for label in axes.get_xticklabels():
        label.set(rotation=40, ha="right", rotation_mode="anchor")
    axes.set(xlabel="likeliest class", ylabel="true class")


def _corruption_types(axes: Axes, types: Tree) -> None:
    rows = [figures["severities"] for figures in types.values()]
    errors = np.array([[cell["error"].value for cell in row.values()] for row in rows])
    names = [name.replace("_", " ") for name in types]
    _grid(axes, errors, np.char.mod("%.2f", errors), list(rows[0]), names)
    axes.set(xlabel="severity")


def _grid(axes: Axes, shades: Any, texts: Any, columns: list[str], rows: list[str]) -> None:
    axes.pcolormesh(shades, cmap="Blues", vmin=0, vmax=1, edgecolors="white", linewidth=0.5)
    axes.invert_yaxis()
    axes.set_xticks(np.arange(len(columns)) + 0.5, map(_name, columns))
    axes.set_yticks(np.arange(len(rows)) + 0.5, map(_name, rows))
    axes.tick_params(length=0, labelsize=min(9, 170 / len(rows)))
    axes.spines[:].set_visible(False)
    if len(columns) <= _MAX_LINES:
        for (row, column), text in np.ndenumerate(texts):
            colour = "white" if shades[row, column] > 0.6 else "black"
            axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", c=colour, size=8.5)


def _roc(axes: Axes, curves: Tree) -> None:
    for name, curve in curves.items():
        axes.plot(curve["false_positive_rate"], curve["true_positive_rate"], label=_name(name))
    _unit_square(axes, "false positive rate", "true positive rate")
    _legend(axes, "lower right")


def _reliability(axes: Axes, curves: Tree) -> None:
    confidence = [point["confidence"] for point in curves["reliability"]]
    figures = [point["accuracy"] for point in curves["reliability"]]
    values, low, high = _bands(figures)
    photos = np.array([figure.n for figure in figures])
    axes.bar(confidence, photos / photos.sum(), 0.03, color="#ccd3d1", label="share of photos")
    axes.vlines(confidence, low, high, linewidth=1)
    axes.plot(confidence, values, "o", markersize=4, label="accuracy")
    _unit_square(axes, "probability of the likeliest class", "accuracy")
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)


def _risk_coverage(axes: Axes, report: Tree) -> None:
    names = {"confidence": "most probable first", "novelty": "least novel first"}
    for key, curve in report["curves"]["risk_coverage"].items():
        axes.plot(curve["coverage"], curve["risk"], label=names[key])
    if right := report["known"]["matches_right"]:
        matched = report["known"]["verdicts"]["match"].value
        axes.plot(matched, 1 - right.value, "ko", label="the match verdict")
    axes.set(xlabel="share of photos answered", ylabel="error among them", xlim=(0, 1.02))
    axes.set_ylim(0, 1.3 * axes.get_ylim()[1])
    _legend(axes, "upper left")


def _densities(axes: Axes, novelty: Tree) -> None:
    """A row for each set of photos, on one scale of novelty."""
    known = {"known" if k == "all" else f"known: {k}": v for k, v in novelty["known"].items()}
    rows = [(name, shares, _COLOURS[0]) for name, shares in known.items()]
    for name, shares in list(novelty["unknown"].items()):
        if ":" not in name or len(novelty["unknown"]) <= _MAX_LINES:
            rows.append((name.removeprefix("condition: "), shares, _COLOURS[1]))
    for row, (_, shares, colour) in enumerate(rows):
        heights = 0.9 * np.array(shares) / max(shares) - row
        axes.stairs(heights, novelty["edges"], baseline=-row, fill=True, color=colour, alpha=0.8)
        axes.axhline(-row, color=_GREY, linewidth=0.4)
    axes.set_yticks(0.3 - np.arange(len(rows)), [_name(name) for name, _, _ in rows])
    axes.tick_params("y", length=0)
    axes.spines["left"].set_visible(False)
    axes.xaxis.set_major_locator(MaxNLocator(5))
    axes.set(xlabel="novelty")


def _severity(axes: Axes, corruptions: Tree) -> None:
    steps = [corruptions["clean"], *corruptions["severities"].values()]
    names = {
        "error": "error",
        "confidently_wrong": "confidently wrong",
        "reference_error": "the reference's error",
    }
    for key, name in names.items():
        if at := [severity for severity, step in enumerate(steps) if key in step]:
            values, low, high = _bands([steps[severity][key] for severity in at])
            (line,) = axes.plot(at, values, marker="o", markersize=4, label=name)
            axes.fill_between(at, low, high, color=line.get_color(), alpha=0.15, linewidth=0)
    axes.set_xticks(range(len(steps)), ["clean", *corruptions["severities"]])
    axes.set(xlabel="severity", ylabel="share of pictures", ylim=(0, 1))
    _legend(axes, "upper left")


def _bands(figures: list[Figure]) -> Any:
    """Values, lows and highs. A missing end is NaN, which is not drawn."""
    return np.array([(f.value, f.low, f.high) for f in figures], float).T


def _unit_square(axes: Axes, across: str, up: str) -> None:
    axes.plot([0, 1], [0, 1], ":", color=_GREY, linewidth=1)
    axes.set(xlabel=across, ylabel=up, xlim=(-0.01, 1.02), ylim=(0, 1.02))


def _legend(axes: Axes, place: Any) -> None:
    if len(axes.lines) <= _MAX_LINES + 1:
        axes.legend(loc=place)


def _name(text: str) -> str:
    """Short, and fit for XML. The space keeps a legend from hiding a name that starts with _."""
    text = "".join(c if c.isprintable() else "?" for c in text)
    text = text if len(text) <= _MAX_NAME else f"{text[: _MAX_NAME - 1]}…"
    return f" {text}" if text.startswith("_") else text
