"""What surrounds every page: who may connect, what a page may load, and start and stop."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from agent.errors import ThreadglassError, describe
from agent.settings import is_loopback

from .resource import shared_workspace
from .text import plain

# Nothing is loaded from anywhere else, so no text on a page can carry data out.
POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    # The hash is that of the one inline script in Streamlit's index.html.
    "script-src 'self' 'wasm-unsafe-eval' 'sha256-THxz9J9+wf7rhwR2YkXJoSZ13UCmYyC+3lNDv2+8ugA='; "
    "img-src 'self' data: blob:; font-src 'self' data:; worker-src 'self' blob:; "
    "connect-src 'self' ws://{host} wss://{host}; "
    "object-src 'none'; base-uri 'self'; form-action 'self'; frame-ancestors 'none'"
)


class LocalOnly:
    """There is no sign-in, so only this computer's own pages are served, however we started."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        if not _is_local(scope, headers):
            if scope["type"] == "websocket":
                return await send({"type": "websocket.close", "code": 1008})
            refusal = "Threadglass answers only on this computer, at localhost or 127.0.0.1."
            return await PlainTextResponse(refusal, 403)(scope, receive, send)

        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                reply = MutableHeaders(scope=message)
                reply["Content-Security-Policy"] = POLICY.format(host=headers["host"])
                reply["Referrer-Policy"] = "no-referrer"
                reply["X-Content-Type-Options"] = "nosniff"
            await send(message)

        return await self._app(scope, receive, send_with_policy)


def _is_local(scope: Scope, headers: Headers) -> bool:
    host, origin = headers.get("host", ""), headers.get("origin")
    try:
        address = urlsplit(f"//{host}")
        # Streamlit alone would accept a page from any other port of localhost.
        same_origin = origin is None or urlsplit(origin).netloc == host
        named_local = address.port != 0 and is_loopback(address.hostname or "")
    except ValueError:
        return False
    return same_origin and named_local and is_loopback((scope.get("client") or [""])[0])


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    def open_early() -> None:
        with suppress(ThreadglassError):  # the first page meets it again, and shows it
            shared_workspace()

    # The browser loads its scripts meanwhile.
    opening = asyncio.create_task(asyncio.to_thread(open_early))
    yield
    await opening
    await asyncio.to_thread(st.cache_resource.clear)  # closes the workspace, and any sandboxes


def show_error(error: Exception) -> bool:
    st.error(plain(describe(error)), icon=":material/error:")
    return True
