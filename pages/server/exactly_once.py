"""Makes each message and click of a tab reach the page exactly once.

Not twice: Streamlit's front end repeats an action in any request that leaves just before the
action's own, as a timer's does. So a timer carries no action, and page.js numbers the gestures.

Not never: any click, a second message or a closed tab ends the script that is running, even if
that has not yet passed on the message which started it. So after a message, all else waits here.
"""

import asyncio
import secrets
from collections.abc import Callable
from contextlib import suppress

import streamlit as st
from google.protobuf.message import DecodeError
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.proto.BackMsg_pb2 import BackMsg

HEADER = "x-threadglass-socket"
PATIENCE_SECONDS = 15
ACTIONS = ("trigger_value", "string_trigger_value", "chat_input_value")

_releases: dict[str, Callable[[], object]] = {}


def message_taken() -> None:
    """Every callback of a chat_input ends with this."""
    if release := _releases.get(st.context.headers.get(HEADER, "")):
        release()


def read_request(message: Message) -> BackMsg:
    """What a tab asks of Streamlit. Empty if it is something else."""
    with suppress(DecodeError):
        return BackMsg.FromString(message.get("bytes") or b"")
    return BackMsg()


class Gestures:
    """Of one tab. A gesture may act once."""

    def __init__(self) -> None:
        self.current = self._spent = ""

    def without_repeats(self, request: BackMsg) -> BackMsg:
        widgets = request.rerun_script.widget_states.widgets
        actions = [widget for widget in widgets if widget.WhichOneof("value") in ACTIONS]
        if request.rerun_script.is_auto_rerun or (self.current and self.current == self._spent):
            for action in actions:
                widgets.remove(action)
        elif actions:
            self._spent = self.current
        return request


class ExactlyOnce:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "websocket":
            return await self._app(scope, receive, send)
        loop, taken, holding = asyncio.get_running_loop(), asyncio.Event(), False
        gestures = Gestures()

        async def receive_in_order() -> Message:
            nonlocal holding
            if holding:
                with suppress(TimeoutError):
                    await asyncio.wait_for(taken.wait(), PATIENCE_SECONDS)
            while number := (message := await receive()).get("text"):
                gestures.current = number
            request = gestures.without_repeats(read_request(message))
            if request.HasField("rerun_script"):
                message = {**message, "bytes": request.SerializeToString()}
            widgets = request.rerun_script.widget_states.widgets
            holding = any(widget.chat_input_value.data for widget in widgets)
            taken.clear()
            return message

        async def send_if_open(message: Message) -> None:
            with suppress(OSError):  # a tab that has closed may still have messages waiting
                await send(message)

        id_ = MutableHeaders(scope=scope)[HEADER] = secrets.token_hex(8)
        _releases[id_] = lambda: loop.call_soon_threadsafe(taken.set)
        try:
            return await self._app(scope, receive_in_order, send_if_open)
        finally:
            del _releases[id_]
