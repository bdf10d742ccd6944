"""Keeps the process off the network while the stand-in plays, so that no call reaches a service."""

import os
import re
import socket
import ssl
import sys
import threading
import traceback
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from itertools import islice
from typing import Any
from unittest.mock import patch
from weakref import WeakSet

from ...graphs.custom.explain import calling_line
from .turn_record import running_turn

# Clients refuse to be made without a key, although the stand-in answers for them.
SERVICES = "OPENAI ANTHROPIC GOOGLE GROQ MISTRAL COHERE DEEPSEEK XAI TOGETHER FIREWORKS TAVILY"
POOL = "isolation check"  # the name of the threads that run the graph's nodes
_LOOKUPS = {"socket.getaddrinfo", "socket.gethostbyname"}
_active: "Offline | None" = None
_leftovers: WeakSet[threading.Thread] = WeakSet()


class ConnectionBlockedError(RuntimeError):
    """Not an OSError, which clients would retry."""


class Offline:
    def __init__(self, hosts: Collection[str], is_excused: Callable[[], bool]) -> None:
        self.blocked: dict[str, str] = {}  # each host, with the user's line that wanted it
        self._allowed, self._is_excused = {*hosts}, is_excused
        self._keys: list[str] = []
        for host in hosts:
            with suppress(OSError, UnicodeError):
                self._allowed |= {str(found[4][0]) for found in socket.getaddrinfo(host, None)}

    @contextmanager
    def active(self) -> Iterator[None]:
        global _active
        _listen()
        before = {*threading.enumerate()}
        self.invent_keys(" ".join(f"{name}_API_KEY" for name in SERVICES.split()))
        _active = self
        try:
            with (
                patch.object(socket.socket, "send", self._checked(socket.socket.send)),
                patch.object(socket.socket, "sendall", self._checked(socket.socket.sendall)),
                patch.object(ssl.SSLSocket, "send", self._checked(ssl.SSLSocket.send)),
            ):
                yield
        finally:
            # A timer that the graph has set would otherwise call its real model later.
            _leftovers.update(own_threads("ThreadPoolExecutor|asyncio_") - before)
            _active = None
            for name in self._keys:
                os.environ.pop(name, None)

    def invent_keys(self, text: str) -> bool:
        """Sets each missing API key that the text names. False if there is none."""
        names = re.findall(r"\b[A-Z][A-Z\d_]*_(?:KEY|TOKEN)\b", text)
        missing = [name for name in names if name not in os.environ]
        os.environ.update(dict.fromkeys(missing, "not-a-real-key"))
        self._keys += missing
        return bool(missing)

    def _checked(self, send: Any) -> Any:
        """For connections that were open before the check began."""

        def checked(connection: socket.socket, *arguments: Any) -> Any:
            is_network = connection.family in (socket.AF_INET, socket.AF_INET6)
            if is_network and running_turn.get() and not _is_the_loops_own():
                self.check(connection.getpeername()[0])
            return send(connection, *arguments)

        return checked

    def check(self, host: str) -> None:
        if host not in self._allowed and not self._is_excused():
            self.blocked.setdefault(host, calling_line())
            raise ConnectionBlockedError(f"The check blocked a connection to {host}.")


def own_threads(pools: str = f"ThreadPoolExecutor|asyncio_|{POOL}") -> set[threading.Thread]:
    """Without those of pools, which idle forever and serve anyone."""
    return {thread for thread in threading.enumerate() if not re.match(pools, thread.name)}


@cache
def _listen() -> None:
    sys.addaudithook(_audit)  # Python cannot remove a hook, so it is added once


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "socket.connect" and event not in _LOOKUPS:
        return
    address = arguments[0] if event in _LOOKUPS else arguments[1]
    host = address[0] if isinstance(address, tuple) else address
    if host is None or _is_the_loops_own():
        return
    if threading.current_thread() in _leftovers:
        raise ConnectionBlockedError("An isolation check started this thread, so it is offline.")
    if _active:
        _active.check(host.decode() if isinstance(host, bytes) else str(host))


def _is_the_loops_own() -> bool:
    """On Windows, each event loop wakes itself through a pair of network sockets."""
    names = [frame.f_code.co_name for frame, _ in islice(traceback.walk_stack(None), 4)]
    return any("socketpair" in name or name == "_write_to_self" for name in names)
