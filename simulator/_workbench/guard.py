"""The server runs the user's code, so only the user's own page may talk to it."""

import hmac

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocket

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, port: int, secret: str) -> None:
        self._app, self._secret = app, secret
        self._hosts = [f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(scope)
        if not refusal:
            await self._app(scope, receive, send_with_headers)
        elif scope["type"] == "websocket":
            await WebSocket(scope, receive, send).close()
        else:
            status, reason = refusal
            await PlainTextResponse(reason, status, {"Connection": "close"})(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> tuple[int, str] | None:
        headers = Headers(scope=scope)
        if headers.get("host") not in self._hosts:
            return 403, "The workbench answers only at 127.0.0.1. Open the address that `fairdice open` printed."
        if any(origin not in [f"http://{host}" for host in self._hosts] for origin in headers.getlist("origin")):
            return 403, "The workbench takes no requests from other pages."
        if not hmac.compare_digest(f"{scope['path']}/".split("/")[1].encode(), self._secret.encode()):
            return 403, "This address lacks the secret of this start. Open the one that `fairdice open` printed."
        if headers.get("content-length", "0") != "0" or "transfer-encoding" in headers:
            return 413, "The workbench takes no uploads."
        return None
