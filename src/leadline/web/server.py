"""Serving the page on the loopback interface until the reviewer stops it."""

import secrets
import socket
import threading
import time
import webbrowser
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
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
            timeout_graceful_shutdown=5,
        )
        address = f"http://{LOOPBACK}:{port}/?token={token}"
        server = uvicorn.Server(config)
        # On a thread of its own, since the caller's may have an event loop already, as a notebook's does.
        with ThreadPoolExecutor(1) as thread, suppress(KeyboardInterrupt):
            running = thread.submit(server.run, [listener])
            try:
                ready(address)
                if browser:
                    # Some browsers do not return until they are closed.
                    threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
                while not running.done():
                    time.sleep(0.2)  # Ctrl-C breaks a sleep on every system, but not a wait.
                running.result()
            finally:
                server.should_exit = True
