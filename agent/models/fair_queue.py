"""A queue for a model server that answers one request at a time.

Each round serves one request of each user, so nobody gains by sending many. Background work goes
last. All workspaces of a process share the queue.
"""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from functools import cache


@dataclass(frozen=True)
class Requester:
    who: str = ""
    background: bool = False
    tell: Callable[[int], object] = lambda _: None  # its place: 1 is next, 0 is being served


@dataclass(eq=False)
class _Request:
    requester: Requester
    round: int
    place: int = 0
    admitted: Future[None] = field(default_factory=Future)


class FairQueue:
    def __init__(self, slots: int) -> None:
        self._slots = slots or float("inf")
        self._lock = threading.Lock()
        self._waiting: list[_Request] = []
        self._served: set[_Request] = set()
        self._round = 0
        self._served_this_round: set[str] = set()

    @asynccontextmanager
    async def acquire(self, requester: Requester) -> AsyncIterator[None]:
        request = self._join(requester)
        try:
            if not request.admitted.done():
                await asyncio.wrap_future(request.admitted)
            yield
        finally:
            with self._lock:
                self._served.discard(request)
                self._waiting = [other for other in self._waiting if other is not request]
                self._advance()

    def _join(self, requester: Requester) -> _Request:
        with self._lock:
            own = [r.round + 1 for r in self._waiting if r.requester.who == requester.who]
            earliest = self._round + (requester.who in self._served_this_round)
            request = _Request(requester, max([earliest, *own]))
            self._waiting.append(request)
            self._waiting.sort(key=lambda each: (each.requester.background, each.round))
            self._advance()
        return request

    def _advance(self) -> None:
        while self._waiting and len(self._served) < self._slots:
            self._served.add(request := self._waiting.pop(0))
            if request.round > self._round:
                self._round, self._served_this_round = request.round, set()
            self._served_this_round.add(request.requester.who)
            _move(request, 0)
            with suppress(InvalidStateError):  # it was stopped just now, and will leave
                request.admitted.set_result(None)
        for place, request in enumerate(self._waiting, 1):
            _move(request, place)


def _move(request: _Request, place: int) -> None:
    if place != request.place:
        request.place = place
        request.requester.tell(place)


@cache
def queue_for(server: str, slots: int) -> FairQueue:
    return FairQueue(slots)
