"""The options that `train` and `compare` share."""

from collections.abc import Callable

import click

from pocketderm_cli.options import EXISTING_FOLDER, FOLDER

_OPTIONS = (
    click.option("--small", is_flag=True, help="Scale network, size and schedule to a laptop."),
    click.option(
        "--set",
        "settings",
        multiple=True,
        metavar="KEY=VALUE",
        help="Change the recipe, as in schedule.epochs=5. May be repeated.",
    ),
    click.option("--folds", type=click.IntRange(2), help="Cross-validate, with so many folds."),
    click.option("--outliers", type=EXISTING_FOLDER, help="Photos of other things, to reject."),
    click.option(
        "--teachers",
        type=FOLDER,
        show_default="pocketderm-teachers, beside the runs",
        help="Where teachers are kept for later runs.",
    ),
    click.option(
        "--device", type=click.Choice(["cuda", "mps", "cpu"]), help="By default, the first present."
    ),
)


def recipe_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
