"""Makes each message and click of a tab reach the page exactly once.

Streamlit can repeat one: a request that leaves at the same moment, such as a timer's, carries it
too. So page.js numbers each gesture (a click or a key), and each number may act once.

Streamlit can also lose one: the next click ends the running script, even if that has not yet stored
its chat message. So after a message, the tab's other requests wait here.
"""

import asyncio
from contextlib import suppress

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .streamlit_internals import TabRequest
from .tab_sockets import tab_socket, this_tab

PATIENCE_SECONDS = 15


def message_taken() -> None:
    """Every callback of a chat_input ends with this."""
    if tab := this_tab():
        tab.loop.call_soon_threadsafe(tab.message_taken.set)


class ExactlyOnce:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "websocket":
            return await self._app(scope, receive, send)
        holding = False
        gesture = last_to_act = ""

        async def receive_in_order() -> Message:
            nonlocal holding, gesture, last_to_act
            if holding:
                with suppress(TimeoutError):
                    await asyncio.wait_for(tab.message_taken.wait(), PATIENCE_SECONDS)
            while number := (message := await receive()).get("text"):
                gesture = number
            request = TabRequest(message)
            if request.is_from_timer or (gesture and gesture == last_to_act):
                request.drop_actions()
            elif request.actions():
                last_to_act = gesture
            holding = request.has_chat_message()
            tab.message_taken.clear()
            return request.message

        with tab_socket(scope, send) as tab:
            return await self._app(scope, receive_in_order, tab.send)
