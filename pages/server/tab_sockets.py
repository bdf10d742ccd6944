"""Each tab's socket, so that the server can tell a tab that its page is out of date.

One thread looks for changes on behalf of all idle tabs. That costs far less than a script run for
each, and it also sees what other processes write.
"""

import asyncio
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.types import Message, Scope, Send

from threadglass import StorageError

HEADER = "x-threadglass-socket"
PAUSE_SECONDS = 0.4
SHARE_OF_A_CORE = 0.03  # with many tabs, each is looked at less often


@dataclass(eq=False)
class TabSocket:
    _send: Send
    loop: asyncio.AbstractEventLoop
    message_taken: asyncio.Event = field(default_factory=asyncio.Event)
    watched: tuple[Callable[[], bool], bytes] | None = None  # a test, and what to send if it holds

    async def send(self, message: Message) -> None:
        with suppress(OSError):  # a tab that has closed may still have messages waiting
            await self._send(message)


_sockets: dict[str, TabSocket] = {}


@contextmanager
def tab_socket(scope: Scope, send: Send) -> Iterator[TabSocket]:
    _start_watching()
    id_ = MutableHeaders(scope=scope)[HEADER] = secrets.token_hex(8)
    _sockets[id_] = TabSocket(send, asyncio.get_running_loop())
    try:
        yield _sockets[id_]
    finally:
        del _sockets[id_]


def this_tab() -> TabSocket | None:
    return _sockets.get(st.context.headers.get(HEADER, ""))


@cache
def _start_watching() -> None:
    threading.Thread(target=_watch, name="tabs", daemon=True).start()


def _watch() -> None:
    while True:
        started = time.thread_time()
        for tab in [*_sockets.values()]:
            if (watched := tab.watched) and _holds(watched[0]) and tab.watched is watched:
                tab.watched = None
                message = {"type": "websocket.send", "bytes": watched[1]}
                with suppress(RuntimeError):  # the server is stopping
                    asyncio.run_coroutine_threadsafe(tab.send(message), tab.loop)
        time.sleep(max(PAUSE_SECONDS, (time.thread_time() - started) / SHARE_OF_A_CORE))


def _holds(test: Callable[[], bool]) -> bool:
    try:
        return test()
    except Exception as error:
        # Without its database, a page can still be read. Any other error is the page's to show.
        return not isinstance(error, StorageError)
