"""The dispatcher, and the one place where an error becomes a line and an exit status."""

import importlib
import sys

import click

from pocketderm_cli.terminal import complain

_NAMES = (
    "predict",
    "audit",
    "train",
    "evaluate",
    "compare",
    "export",
    "verify",
    "benchmark",
    "demo",
)


class _Commands(click.Group):
    """Each command is the function of its name in the module of its name, loaded when called."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_NAMES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _NAMES:
            return None
        command: click.Command = getattr(
            importlib.import_module(f"pocketderm_cli.{cmd_name}"), cmd_name
        )
        return command


# Click, not Typer: Typer's imports take longer than the rest of `predict` put together.
app = _Commands(
    help="Skin-photo classification that runs offline. For research: no answer is a diagnosis.",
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
