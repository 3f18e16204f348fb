"""Serves the page and its one WebSocket, on this machine only."""

import asyncio
import errno
import json
import os
import secrets
import socket
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.routing import Mount, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.websockets import WebSocket, WebSocketDisconnect

from simulator._errors import FairdiceError
from simulator._model.catalogue import Catalogue
from simulator._model.parsing import whole_number
from simulator._workbench import kept
from simulator._workbench.bench import Bench
from simulator._workbench.guard import Guard
from simulator._workbench.messages import Json
from simulator._workbench.news import Reader

_HOST, _LARGEST_MESSAGE, _POLICY_VIOLATION = "127.0.0.1", 1 << 20, 1008


def serve(game: str | None, port: object, opens_browser: bool, announce: Callable[[str], None]) -> None:
    """Until Ctrl-C. A fault inside the game's file does not stop it: the page shows that, and waits for a save."""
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
    file = kept.file_of(game)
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
    bench = Bench(game)

    async def talk(page: WebSocket) -> None:
        await _talk(page, bench)

    routes = [
        WebSocketRoute("/live", talk),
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
            await bench.start()
            await server.serve([listener])
        finally:
            await bench.close()


async def _talk(page: WebSocket, bench: Bench) -> None:
    await page.accept()
    with bench.news.reader() as reader, suppress(WebSocketDisconnect):
        sending = asyncio.create_task(_send(page, reader))
        try:
            while bench.obey(await _next_order(page), reader):
                pass
            await page.close(_POLICY_VIOLATION)
        finally:
            sending.cancel()


async def _next_order(page: WebSocket) -> Json:
    try:
        order: Json = json.loads(await page.receive_text())
    except (ValueError, KeyError, TypeError, RecursionError):
        return None
    return order


async def _send(page: WebSocket, reader: Reader) -> None:
    with suppress(WebSocketDisconnect, RuntimeError):
        async for batch in reader:
            await page.send_text(batch)
