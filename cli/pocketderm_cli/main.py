"""The dispatcher, and the one place where an error becomes a line and an exit status."""

import sys

import click

from pocketderm_cli import benchmark, demo, export, predict, train, verify
from pocketderm_cli.terminal import complain

# Click, not Typer: Typer's imports take longer than the rest of `predict` put together.
app = click.Group(
    help="Skin-photo classification that runs offline. For research: no answer is a diagnosis.",
    commands=[
        predict.predict,
        train.train,
        export.export,
        verify.verify,
        benchmark.benchmark,
        demo.demo,
    ],
    context_settings={
        "show_default": True,
        "help_option_names": ["-h", "--help"],
        "max_content_width": 100,
    },
)


def main() -> None:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="pocketderm")
    except Exception as error:
        from pocketderm import PocketdermError  # not at the top: --help needs no NumPy

        if not isinstance(error, PocketdermError | OSError):
            raise
        complain(str(error))
        sys.exit(1)
