"""A tab without a browser. It speaks Streamlit's protocol, timers included, so that thirty fit on
the same two cores as the server.
"""

import asyncio
import time
from contextlib import asynccontextmanager

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect


class WireTab:
    def __init__(self, socket, query):
        self.socket, self.query = socket, query
        self.texts, self.errors, self.redirect, self.session = [], [], None, None
        self._box, self._page, self._timers, self.switches = None, "", {}, {}
        self._changed, self._idle = asyncio.Event(), False

    async def rerun(self, text=None, fragment="", switches=()):
        request = BackMsg()
        state = request.rerun_script
        state.query_string, state.page_script_hash = self.query, self._page
        state.fragment_id, state.is_auto_rerun = fragment, bool(fragment)
        if text:
            state.widget_states.widgets.add(id=self._box).chat_input_value.data = text
        for id_, is_on in dict(switches).items():
            state.widget_states.widgets.add(id=id_, bool_value=is_on)
        self._idle &= bool(fragment)
        await self.socket.send(request.SerializeToString())

    async def until(self, condition, seconds=60):
        """Seconds that it took."""
        started = time.perf_counter()
        async with asyncio.timeout(seconds):
            while not condition():
                self._changed.clear()
                await self._changed.wait()
        return time.perf_counter() - started

    def shows(self, words):
        return any(words in text for text in self.texts)

    async def idle(self):
        await self.until(lambda: self._idle)

    async def listen(self):
        async for data in self.socket:
            self._read(ForwardMsg.FromString(data))
            self._changed.set()

    def stop_timers(self):
        while self._timers:
            self._timers.popitem()[1].cancel()

    def _read(self, message):
        match message.WhichOneof("type"):
            case "new_session" if not message.metadata.run.fragment_ids:
                self.session, self._idle = message.new_session.initialize.session_id, False
                self.texts = []
                self.stop_timers()
            case "navigation":
                self._page = message.navigation.page_script_hash
            case "page_info_changed":
                self.query = message.page_info_changed.query_string
            case "auth_redirect":
                self.redirect = message.auth_redirect.url
            case "auto_rerun" if message.auto_rerun.fragment_id not in self._timers:
                timer = asyncio.create_task(self._tick(message.auto_rerun))
                self._timers[message.auto_rerun.fragment_id] = timer
            case "script_finished":
                self._idle |= message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY
            case "delta":
                element = message.delta.new_element
                self._box = element.chat_input.id or self._box
                self.switches[element.checkbox.label] = element.checkbox.id
                self.texts += filter(None, [element.markdown.body, element.text.body])
                self.errors += filter(
                    None, [element.alert.body, element.toast.body, element.exception.message]
                )

    async def _tick(self, timer):
        while True:
            await asyncio.sleep(timer.interval)
            await self.rerun(fragment=timer.fragment_id)


@asynccontextmanager
async def wire_tab(app, cookie="", query="thread=t", session=None):
    protocols = ["streamlit", "none", *([session] if session else [])]
    async with connect(
        f"ws://127.0.0.1:{app.port}/_stcore/stream",
        additional_headers={"Cookie": f"threadglass={cookie}"},
        subprotocols=protocols,
        proxy=None,
        max_size=None,
        open_timeout=60,
    ) as socket:
        tab = WireTab(socket, query)
        listening = asyncio.create_task(tab.listen())
        try:
            yield tab
        finally:
            tab.stop_timers()
            listening.cancel()
