"""Serving the page on the loopback interface until the reviewer stops it."""

import secrets
import socket
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress

import uvicorn
from starlette.types import ASGIApp

from leadline.web.guard import LOOPBACK, Guard


def serve(app_for: Callable[[str], ASGIApp], browser: bool, ready: Callable[[str], None]) -> None:
    """Serve the application made for a new token, on any free port. Returns on Ctrl-C."""
    token = secrets.token_urlsafe(24)
    with socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP) as listener:
        listener.bind((LOOPBACK, 0))
        listener.listen()
        port = listener.getsockname()[1]
        config = uvicorn.Config(
            Guard(app_for(token), port, token),
            # The access log would hold the token, and Leadline leaves the caller's logging as it is.
            access_log=False,
            log_config=None,
            log_level="error",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=3600,
        )
        address = f"http://{LOOPBACK}:{port}/?token={token}"
        with suppress(KeyboardInterrupt):
            ready(address)
            if browser:
                # Some browsers do not return until they are closed.
                threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
            uvicorn.Server(config).run([listener])
