"""The dispatcher, and the one place where an error becomes a line and an exit status."""

import sys

import typer

from pocketderm_cli import benchmark, demo, export, predict, train, verify
from pocketderm_cli.terminal import complain

app = typer.Typer(
    help="Skin-photo classification that runs offline. For research: no answer is a diagnosis.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    predict.predict,
    train.train,
    export.export,
    verify.verify,
    benchmark.benchmark,
    demo.demo,
):
    app.command()(command)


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
