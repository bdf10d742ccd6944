"""Makes each message and click of a tab reach the page exactly once.

Streamlit can repeat one: a request that leaves at the same moment, such as a timer's, carries it
too. So page.js numbers each gesture (a click or a key), and each number may act once.

Streamlit can also lose one: the next click ends the running script, even if that has not yet stored
its chat message. So after a message, the tab's other requests wait here.
"""

import asyncio
import secrets
from collections.abc import Callable
from contextlib import suppress

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .streamlit_internals import TabRequest

HEADER = "x-threadglass-socket"
PATIENCE_SECONDS = 15

_releases: dict[str, Callable[[], object]] = {}


def message_taken() -> None:
    """Every callback of a chat_input ends with this."""
    if release := _releases.get(st.context.headers.get(HEADER, "")):
        release()


class ExactlyOnce:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "websocket":
            return await self._app(scope, receive, send)
        loop, taken, holding = asyncio.get_running_loop(), asyncio.Event(), False
        gesture = last_to_act = ""

        async def receive_in_order() -> Message:
            nonlocal holding, gesture, last_to_act
            if holding:
                with suppress(TimeoutError):
                    await asyncio.wait_for(taken.wait(), PATIENCE_SECONDS)
            while number := (message := await receive()).get("text"):
                gesture = number
            request = TabRequest(message)
            if request.is_from_timer or (gesture and gesture == last_to_act):
                request.drop_actions()
            elif request.actions():
                last_to_act = gesture
            holding = request.has_chat_message()
            taken.clear()
            return request.message

        async def send_if_open(message: Message) -> None:
            with suppress(OSError):  # a tab that has closed may still have messages waiting
                await send(message)

        id_ = MutableHeaders(scope=scope)[HEADER] = secrets.token_hex(8)
        _releases[id_] = lambda: loop.call_soon_threadsafe(taken.set)
        try:
            return await self._app(scope, receive_in_order, send_if_open)
        finally:
            del _releases[id_]
