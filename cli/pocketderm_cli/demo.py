"""`pocketderm demo`."""

import contextlib

import click

from pocketderm_cli.options import model_option
from pocketderm_cli.terminal import needing


@click.command()
@model_option
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="0 takes a free one.")
def demo(model: str, port: int) -> None:
    """Serve the self-check page and its API, to this computer only."""
    from pocketderm import load
    from pocketderm.silence import silenced

    with needing("demo"):
        from pocketderm_demo.server import serve

    with silenced():
        loaded = load(model)
    with contextlib.suppress(KeyboardInterrupt):
        serve(loaded, port, lambda url: print(f"Open {url} (Ctrl-C stops it)", flush=True))
