"""Runs the check on an event loop of its own, in a thread, since the caller may be running one."""

import asyncio
import sys
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from concurrent.futures.thread import _threads_queues
from contextlib import suppress
from typing import Any, cast

from ...errors import GraphError
from ...graphs.custom.explain import own_lines
from .offline import POOL


def run_on_own_loop(work: Coroutine[Any, Any, None], overdue: Callable[[], str]) -> None:
    """It gives up once `overdue` has a reason. That is watched from here, since a node that is
    stuck may be blocking the loop."""
    loop = asyncio.new_event_loop()
    loop.set_default_executor(ThreadPoolExecutor(32, POOL))
    loop.set_exception_handler(lambda *_: None)  # a crash is in the report
    task = loop.create_task(work)

    def run() -> None:
        # Here a SystemExit or KeyboardInterrupt is the graph's. asyncio lets them out of its loop.
        while not task.done():
            with suppress(BaseException):
                loop.run_until_complete(task)
        for leftover in (tasks := asyncio.all_tasks(loop)):
            leftover.cancel()
        with suppress(BaseException):
            loop.run_until_complete(asyncio.wait(tasks, timeout=1))
        loop.close()

    (thread := threading.Thread(target=run, name=POOL, daemon=True)).start()
    try:
        while thread.is_alive():
            thread.join(0.2)
            if not task.done() and (reason := overdue()):
                raise GraphError(reason + "".join(f" It is stuck at {at}." for at in _lines()[:1]))
    except BaseException:
        loop.call_soon_threadsafe(task.cancel)
        for worker in _workers():  # or Python would wait for them before it exits
            cast(Any, _threads_queues).pop(worker, None)
        raise
    task.result()


def _workers() -> list[threading.Thread]:
    return [thread for thread in threading.enumerate() if thread.name.startswith(POOL)]


def _lines() -> list[str]:
    frames = sys._current_frames()  # noqa: SLF001 (it is documented)
    return [line for worker in _workers() for line in own_lines(frames.get(worker.ident or 0))]
