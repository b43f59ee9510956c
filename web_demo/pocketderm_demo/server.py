"""Serving the demo on loopback."""

import logging
import socket
from collections.abc import Callable

import uvicorn

from pocketderm import Model, PocketdermError
from pocketderm_demo.app import create_app

_ADDRESS = "127.0.0.1"


def serve(model: Model, port: int, announce: Callable[[str], None]) -> None:
    """Serve until interrupted. `announce` gets the page's address; port 0 takes a free one."""
    # No access log: it would record when someone checked a rash.
    config = uvicorn.Config(create_app(model), log_level="error", access_log=False, ws="none")
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # it quotes bad uploads
    try:
        listener = socket.create_server((_ADDRESS, port))
    except OSError as error:
        raise PocketdermError(
            f"can't listen on port {port} ({error}): give another --port"
        ) from error
    with listener:
        # Inherited by each connection. Without it, a reply's body waits 40 ms behind its headers.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        announce(f"http://{_ADDRESS}:{listener.getsockname()[1]}/")
        uvicorn.Server(config).run([listener])
