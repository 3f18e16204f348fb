"""Serves the page and its one WebSocket, on this machine only."""

import asyncio
import errno
import json
import mimetypes
import os
import secrets
import socket
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.routing import Mount, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.websockets import WebSocket, WebSocketDisconnect

from simulator._errors import FairdiceError
from simulator._model.catalogue import Catalogue
from simulator._model.parsing import whole_number
from simulator._workbench import saved_edits
from simulator._workbench.broadcast import Subscriber
from simulator._workbench.guard import Guard
from simulator._workbench.messages import Action
from simulator._workbench.workbench import Workbench

_HOST, _LARGEST_MESSAGE, _POLICY_VIOLATION = "127.0.0.1", 1 << 20, 1008
# Windows takes these from its registry, where other programs may have left wrong ones.
_FILE_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def serve(game: str | None, port: object, opens_browser: bool, announce: Callable[[str], None]) -> None:
    """Serves until Ctrl-C. A fault in the game's file does not stop it: the page shows that, and waits for a save."""
    if game:
        _check_exists(game)
    with _listening(whole_number("port", port or 0, 0, 65_535)) as listener:
        secret = secrets.token_urlsafe(24)
        address = f"http://{_HOST}:{listener.getsockname()[1]}/{secret}/"
        announce(address)
        if opens_browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        asyncio.run(_run(game, listener, secret))


def _check_exists(game: str) -> None:
    file = saved_edits.file_of(game)
    if not file:
        Catalogue(game)
    elif not file.is_file():
        raise FairdiceError(f"There is no file '{game}'. Check the path, or leave it out to choose on the page.")


def _listening(port: int) -> socket.socket:
    try:
        return socket.create_server((_HOST, port))
    except OSError as error:
        cause = "it is in use" if error.errno == errno.EADDRINUSE else os.strerror(error.errno or 0)
        raise FairdiceError(
            f"Cannot listen on port {port}: {cause}. Choose another with --port, or leave that out to get a free one."
        ) from None


async def _run(game: str | None, listener: socket.socket, secret: str) -> None:
    for ending, kind in _FILE_TYPES.items():
        mimetypes.add_type(kind, ending)
    workbench = Workbench(game)
    routes = [
        WebSocketRoute("/live", partial(_talk, workbench=workbench)),
        Mount("/", StaticFiles(directory=Path(__file__).parent / "static", html=True)),
    ]
    app = Guard(Starlette(routes=[Mount(f"/{secret}", routes=routes)]), listener.getsockname()[1], secret)
    config = uvicorn.Config(
        app,
        lifespan="off",
        log_level="warning" if os.environ.get("FAIRDICE_DEBUG") else "critical",
        ws="websockets-sansio",
        ws_max_size=_LARGEST_MESSAGE,
        ws_per_message_deflate=False,
        proxy_headers=False,
        timeout_graceful_shutdown=1,
    )
    server = uvicorn.Server(config)
    # Uvicorn raises the signal again when it has ended, so the workers must go before that.
    with server.capture_signals():
        try:
            await workbench.start()
            await server.serve([listener])
        finally:
            await workbench.close()


async def _talk(page: WebSocket, workbench: Workbench) -> None:
    await page.accept()
    with workbench.broadcast.subscribe() as subscriber, suppress(WebSocketDisconnect):
        sending = asyncio.create_task(_send(page, subscriber))
        try:
            while workbench.handle(await _next_action(page), subscriber):
                pass
            await page.close(_POLICY_VIOLATION)
        finally:
            sending.cancel()


async def _next_action(page: WebSocket) -> Action | None:
    try:
        return msgspec.convert(json.loads(await page.receive_text()), Action)
    except (ValueError, KeyError, TypeError, RecursionError, msgspec.ValidationError):
        return None


async def _send(page: WebSocket, subscriber: Subscriber) -> None:
    with suppress(WebSocketDisconnect, RuntimeError):
        async for batch in subscriber:
            await page.send_text(batch)
