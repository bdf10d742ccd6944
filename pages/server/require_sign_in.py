"""On a shared server, only the sign-in forms and Streamlit's own code are served without a sign-in.

This middleware covers every route, so no deep link, socket or download can go around it.
"""

import asyncio
from collections import OrderedDict
from contextlib import suppress
from hashlib import sha256
from urllib.parse import urlencode

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection, Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocket

from threadglass import ThreadglassError

from .resources import shared_sign_ins
from .sign_in_forms import COOKIE, JOIN, TEACHER, answer_form
from .streamlit_internals import TabRequest, download_url, redirect

# config.toml trusts this header, so a Streamlit session stays with the sign-in that began it.
SESSION_HEADER = "x-threadglass-sign-in"
RECHECK_SECONDS = 2
DOWNLOADS_KEPT = 5000


class RequireSignIn:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        # Who asked for each download. Otherwise anyone who learned its address could fetch it.
        self._downloads: OrderedDict[tuple[str, str], None] = OrderedDict()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or (scope["type"] == "http" and _is_public(scope["path"])):
            return await self._app(scope, receive, send)
        token = HTTPConnection(scope).cookies.get(COOKIE, "")
        if scope["type"] == "websocket":
            return await self._socket(scope, receive, send, token)
        try:
            response = await self._instead(Request(scope, receive), token)
        except ThreadglassError as error:
            response = PlainTextResponse(str(error), 503)

        async def send_privately(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Cache-Control"] = "no-store"
            await send(message)

        return await (response or self._app)(scope, receive, send_privately)

    async def _instead(self, request: Request, token: str) -> Response | None:
        """None lets the request through."""
        path, query = request.scope["path"], request.url.query
        if path in (JOIN, TEACHER):
            return await answer_form(request)
        is_page = not path.startswith(("/media/", "/_stcore/"))
        if not await _is_signed_in(token):
            if not is_page:
                return PlainTextResponse("Sign in first.", 401)
            back = urlencode({"next": f"{path}?{query}" if query else path})
            return RedirectResponse(f"{TEACHER if path == '/class' else JOIN}?{back}", 303)
        if is_page or path.startswith("/_stcore/upload_file/") or (token, path) in self._downloads:
            return None
        return PlainTextResponse("There is nothing of yours at this address.", 404)

    async def _socket(self, scope: Scope, receive: Receive, send: Send, token: str) -> None:
        leave = redirect(JOIN).SerializeToString()
        try:
            signed_in = await _is_signed_in(token)
        except ThreadglassError:
            return await send({"type": "websocket.close", "code": 1013})  # the tab tries again
        if not signed_in:
            # Refused outright, an open tab would try to reconnect for ever.
            socket = WebSocket(scope, receive, send)
            await socket.accept("streamlit" if scope.get("subprotocols") else None)
            await socket.send_bytes(leave)
            return await socket.close(1008)

        async def until_signed_out() -> None:
            nonlocal signed_in
            while signed_in:
                await asyncio.sleep(RECHECK_SECONDS)
                with suppress(ThreadglassError):  # the page says that the database is away
                    signed_in = await _is_signed_in(token)
            with suppress(OSError):
                await send({"type": "websocket.send", "bytes": leave})

        async def receive_allowed() -> Message:
            while not TabRequest(message := await receive()).is_harmless():
                pass
            return message if signed_in else {"type": "websocket.disconnect", "code": 1008}

        async def send_noting_downloads(message: Message) -> None:
            if b"/media/" in (data := message.get("bytes") or b""):
                self._downloads[token, download_url(data)] = None
                if len(self._downloads) > DOWNLOADS_KEPT:
                    self._downloads.popitem(last=False)
            if signed_in:
                await send(message)

        MutableHeaders(scope=scope)[SESSION_HEADER] = sha256(token.encode()).hexdigest()[:16]
        watching = asyncio.create_task(until_signed_out())
        try:
            return await self._app(scope, receive_allowed, send_noting_downloads)
        finally:
            watching.cancel()


def _is_public(path: str) -> bool:
    few = ("/_stcore/health", "/_stcore/host-config", "/favicon.png", "/favicon.ico")
    return path.startswith("/static/") or path in few


async def _is_signed_in(token: str) -> bool:
    return bool(token and await asyncio.to_thread(lambda: shared_sign_ins().who(token)))
