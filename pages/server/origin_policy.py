"""Who may connect at all, and what a page may load."""

import re
from base64 import b64encode
from functools import cache
from hashlib import sha256
from pathlib import Path

import psutil
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from threadglass.agent.settings import is_loopback

from .streamlit_internals import INLINE_SCRIPT_HASH

SCRIPT = (Path(__file__).parents[1] / "ui/assets/page.js").read_text(encoding="utf-8")
# Nothing is loaded from anywhere else, so no text on a page can carry data out.
POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    f"script-src 'self' 'wasm-unsafe-eval' '{INLINE_SCRIPT_HASH}' "
    f"'sha256-{b64encode(sha256(SCRIPT.encode()).digest()).decode()}'; "
    "img-src 'self' data: blob:; font-src 'self' data:; worker-src 'self' blob:; "
    "connect-src 'self' ws://{host} wss://{host}; "
    "object-src 'none'; base-uri 'self'; form-action 'self'; frame-ancestors 'none'"
)
NO_SIGN_IN = (
    "Threadglass is running without sign-in, so it serves no data {}. "
    "Open it at 127.0.0.1 with its default settings, or start it with --share."
)
_HOST = re.compile(r"(?:(?P<name>[\w.-]+)|\[(?P<v6>[0-9a-fA-F:.]+)\])(?::\d{1,5})?", re.ASCII)


class OriginPolicy:
    def __init__(self, app: ASGIApp, shared: bool) -> None:
        self._app = app
        self._shared = shared

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        if refusal := self._refusal(scope, headers):
            if scope["type"] == "websocket":
                return await send({"type": "websocket.close", "code": 1008})
            return await PlainTextResponse(refusal, 403)(scope, receive, send)

        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                reply = MutableHeaders(scope=message)
                reply["Content-Security-Policy"] = POLICY.format(host=headers["host"])
                reply["Referrer-Policy"] = "same-origin"
                reply["X-Content-Type-Options"] = "nosniff"
            await send(message)

        return await self._app(scope, receive, send_with_policy)

    def _refusal(self, scope: Scope, headers: Headers) -> str | None:
        host, origin = _HOST.fullmatch(headers.get("host", "")), headers.get("origin")
        # Streamlit alone would accept a page from any other port of localhost.
        if not host or (origin is not None and origin.partition("://")[2] != host[0]):
            return "Threadglass answers only its own pages."
        if self._shared:
            return None
        if not is_loopback((scope.get("client") or [""])[0]):
            return NO_SIGN_IN.format("to other computers")
        if any(name.startswith(("forwarded", "x-forwarded-", "x-real-ip")) for name in headers):
            return NO_SIGN_IN.format("through a proxy")
        if not is_loopback(host["name"] or host["v6"]):
            return NO_SIGN_IN.format("under any other name than localhost")
        if _is_open_to_others((scope.get("server") or ["", 0])[1]):
            return NO_SIGN_IN.format("while other computers can reach it")
        return None


@cache
def _is_open_to_others(port: int) -> bool:
    """Asks the operating system: another ASGI server may run this app and ignore our settings."""
    sockets = psutil.Process().net_connections("tcp")
    listening = [each.laddr for each in sockets if each.status == psutil.CONN_LISTEN]
    return any(at and at.port == port and not is_loopback(at.ip) for at in listening)
