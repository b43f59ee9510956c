"""A report as one HTML page that needs no other file, and runs no script."""

import base64
from collections.abc import Mapping, Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

from pocketderm_bench.gallery import Mistake
from pocketderm_bench.intervals import FEW_GROUPS, Figure, Tree
from pocketderm_bench.plots import draw_plots


def render(report: Tree, mistakes: Mapping[str, Sequence[Mistake]]) -> str:
    environment = Environment(
        loader=PackageLoader("pocketderm_bench"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["base64"] = lambda data: base64.b64encode(data).decode()
    environment.filters["at"] = _at
    environment.globals.update(few_groups=FEW_GROUPS, plots=draw_plots(report), report=report)
    return environment.get_template("report.html").render(mistakes=mistakes)


def _at(tree: Tree, keys: Sequence[str]) -> Figure | None:
    branch = tree.get(keys[0])
    return _at(branch, keys[1:]) if branch and keys[1:] else branch
