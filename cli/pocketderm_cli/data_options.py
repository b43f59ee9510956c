"""The options that say how DATA is laid out, for every command that reads labelled photos."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pocketderm_cli.options import EXISTING_FOLDER

if TYPE_CHECKING:
    from pocketderm_train.dataset import Layout

_COLUMNS = {
    "image_column": "names each photo",
    "label_column": "holds the labels",
    "group_column": "names the patient or lesion",
    "split_column": "holds train, val, test or unknown",
    "condition_column": "holds a finer diagnosis",
    "skin_type_column": "holds the skin type",
}
_OPTIONS: dict[str, dict[str, Any]] = {
    "images": {"type": EXISTING_FOLDER, "help": "The photos' folder, if not the label file's."},
    "label_map": {
        "type": click.Path(path_type=Path, exists=True, dir_okay=False),
        "help": "A TOML file that folds diagnoses into labels.",
    },
    **{
        name: {"metavar": "NAME", "help": f"The column that {holds}."}
        for name, holds in _COLUMNS.items()
    },
    "sheet": {"metavar": "NAME", "help": "The workbook's sheet that holds the labels."},
}


@dataclass(frozen=True)
class DataOptions:
    """What was typed, kept apart from `Layout` so that --help imports nothing heavy."""

    given: dict[str, Any]

    def layout(self) -> "Layout":
        from pocketderm_train.dataset import Layout

        return Layout(**self.given)


def data_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options to a command, which gets them as one keyword, `data_options`."""

    @functools.wraps(command)
    def gathered(**options: Any) -> None:
        given = {name: options.pop(name) for name in _OPTIONS}
        command(**options, data_options=DataOptions(given))

    for name, settings in reversed(_OPTIONS.items()):
        click.option(f"--{name.replace('_', '-')}", **settings)(gathered)
    return gathered
