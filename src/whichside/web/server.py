"""Listen on loopback and run an application until Ctrl-C."""

import asyncio
import contextlib
import socket
import threading
import webbrowser
from concurrent.futures import ThreadPoolExecutor

import uvicorn
from starlette.types import ASGIApp

from whichside.errors import InputError
from whichside.web.guard import LOOPBACK

_SHUTDOWN_GRACE_S = 3  # for requests under way at Ctrl-C
_KEEP_ALIVE_S = 75  # outlasts a coder's pause, and the usual proxies' idle limit of 60 s


def listen(port: int = 0) -> socket.socket:
    """Take a loopback port, any free one for 0. Connections wait there until ``run`` starts."""
    try:
        listener = socket.create_server((LOOPBACK, port), backlog=1024)
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Port {port} is in use or not allowed. Choose another with --port."
        ) from error
    # Connections inherit this; without it a small answer waits 40 ms behind its own headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def port_of(listener: socket.socket) -> int:
    return listener.getsockname()[1]


def build_server(app: ASGIApp) -> uvicorn.Server:
    """A server that logs only faults: an access log would hold tokens."""
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,
        server_header=False,
        ws="none",
        timeout_keep_alive=_KEEP_ALIVE_S,
        timeout_graceful_shutdown=_SHUTDOWN_GRACE_S,
    )
    return uvicorn.Server(config)


def run(app: ASGIApp, listener: socket.socket, open_link: str | None = None) -> None:
    """Serve until Ctrl-C, first opening ``open_link`` in the user's browser if it is given."""
    if open_link is not None:
        threading.Thread(target=webbrowser.open, args=(open_link,), daemon=True).start()
    server = build_server(app)
    with listener, contextlib.suppress(KeyboardInterrupt):
        if _has_event_loop():
            _run_in_thread(server, listener)
        else:
            server.run([listener])


def _has_event_loop() -> bool:
    """A notebook has one, and a thread cannot run two."""
    with contextlib.suppress(RuntimeError):
        return asyncio.get_running_loop().is_running()
    return False


def _run_in_thread(server: uvicorn.Server, listener: socket.socket) -> None:
    with ThreadPoolExecutor(max_workers=1) as thread:
        try:
            thread.submit(server.run, [listener]).result()
        finally:
            server.should_exit = True
