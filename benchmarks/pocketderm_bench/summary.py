"""A report's main figures under plain names, for a terminal or a model card."""

from typing import TypeAlias

from pocketderm_bench.intervals import Figure, Tree
from pocketderm_bench.selection import CONDITIONS

Tables: TypeAlias = dict[str, dict[str, Figure]]


def headline(report: Tree) -> Tables:
    """A table named for the split, `unknown` for the conditions, and one for each other kind."""
    split, tables = report["data"]["split"], {}
    if known := report.get("known"):
        classes = known["classes"].items()
        tables[split] = {
            "balanced accuracy": known["balanced_accuracy"],
            "accuracy": known["accuracy"],
            **_verdicts(known),
            "matches that are right": known["matches_right"],
            "true label among candidates, judged photos": known["coverage_judged"],
            "true label among candidates, all photos": known["coverage_all"],
            **{f"{k} among candidates, its photos": v["coverage_all"] for k, v in classes},
            **{f"recall, {k}": v["sensitivity"] for k, v in classes},
        }
    for kind, figures in report["unknown"].items():
        if ":" not in kind:
            name = "unknown" if kind == CONDITIONS else kind
            name = f"{name} (unknown)" if name in {*tables, "corrupted"} else name
            tables[name] = _verdicts(figures) | {f"novelty AUROC against {split}": figures["auroc"]}
    if corrupted := report.get("corruptions"):
        against = ", ".join(dict.fromkeys(m["name"] for m in report["method"]["references"]))
        tables["corrupted"] = {
            f"mCE against {against}": corrupted.get("mce"),
            "mCE without noise, blur and JPEG": corrupted.get("mce_without_noise_blur_jpeg"),
            "error": corrupted["error"],
            "confidently wrong": corrupted["confidently_wrong"],
        }
    return _defined(tables)


def details(report: Tree) -> Tables:
    """Calibration, matches to sets of labels, and the chief figures for each value of a column."""
    tables = {"further figures": _further(report, with_sets=True)}
    for column, values in report["by"].items():
        for value, part in values.items():
            known, conditions = part.get("known", {}), part["unknown"].get(CONDITIONS, {})
            tables[f"{column} {value}"] = {
                "balanced accuracy": known.get("balanced_accuracy"),
                "accuracy": known.get("accuracy"),
                "matches that are right": known.get("matches_right"),
                "novelty AUROC, unknown conditions": conditions.get("auroc"),
                **_further(part, with_sets=False),
            }
    return _defined(tables)


def _further(part: Tree, *, with_sets: bool) -> Tree:
    known, conditions = part.get("known", {}), part["unknown"].get(CONDITIONS, {})
    figures = {
        "macro F1": known.get("macro_f1"),
        "calibration error": known.get("ece"),
        "FPR95, unknown conditions": conditions.get("fpr95"),
    }
    sources = {"unknown conditions": conditions, **known.get("classes", {})} if with_sets else {}
    return figures | {
        f"{name} matched as {labels}": figure
        for name, source in sources.items()
        for labels, figure in source.get("matched_as", {}).items()
        if " or " in labels and name not in labels.split(" or ")
    }


def _verdicts(figures: Tree) -> Tree:
    return {f"verdict {verdict}": figure for verdict, figure in figures["verdicts"].items()}


def _defined(tables: Tree) -> Tables:
    return {
        name: {key: figure for key, figure in figures.items() if figure}
        for name, figures in tables.items()
        if any(figures.values())
    }
