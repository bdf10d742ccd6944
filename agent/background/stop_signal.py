"""Stop cancels only the wait for a model or a tool. The graph goes on, and saves as usual."""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import Any, TypeVar

from ..errors import ThreadglassError

T = TypeVar("T")


class StoppedError(ThreadglassError):
    def __init__(self) -> None:
        super().__init__("Stopped before the reply began.")


class StopSignal:
    def __init__(self) -> None:
        self._stopped: Future[None] = Future()

    def set(self) -> None:
        """Safe from any thread."""
        with suppress(InvalidStateError):
            self._stopped.set_result(None)

    def is_set(self) -> bool:
        return self._stopped.done()

    def check(self) -> None:
        if self.is_set():
            raise StoppedError

    def then(self, callback: Callable[[], object]) -> None:
        """Called when it is set, or at once if it has been."""
        self._stopped.add_done_callback(lambda _: callback())

    async def race(self, work: Coroutine[Any, Any, T]) -> T:
        """The result of `work`, or StoppedError. Cancelling drops the connection at once."""
        if self.is_set():
            work.close()
            raise StoppedError
        task = asyncio.ensure_future(work)
        racers: list[asyncio.Future[Any]] = [task, asyncio.wrap_future(self._stopped)]
        try:
            await asyncio.wait(racers, return_when=asyncio.FIRST_COMPLETED)
        finally:
            task.cancel()
            await asyncio.wait([task])
        if task.cancelled():
            raise StoppedError
        return task.result()
