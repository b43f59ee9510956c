"""`pocketderm demo`."""

import contextlib
from typing import Annotated

import typer

from pocketderm_cli.options import MODEL_HELP
from pocketderm_cli.terminal import needing


def demo(
    model: Annotated[str, typer.Option(help=MODEL_HELP)] = "rash",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
) -> None:
    """Serve the self-check page and its API, to this computer only."""
    from pocketderm import load
    from pocketderm.silence import silenced

    with needing("demo"):
        from pocketderm_demo.server import serve

    with silenced():
        loaded = load(model)
    with contextlib.suppress(KeyboardInterrupt):
        serve(loaded, port, lambda url: print(f"Open {url} (Ctrl-C stops it)", flush=True))
