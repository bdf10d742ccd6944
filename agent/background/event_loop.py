"""One event loop on a thread of its own. Work put on it outlives the page that asked for it."""

import asyncio
import sys
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any, TypeVar

from ..errors import ThreadglassError
from ..storage.error_messages import translate_errors

T = TypeVar("T")
MAX_THREADS = 200


class BackgroundLoop:
    def __init__(self) -> None:
        self._loop = asyncio.SelectorEventLoop()  # psycopg cannot use Windows' default one
        # A graph's plain functions run in this pool. Slow ones must leave room for pages' reads.
        self._loop.set_default_executor(ThreadPoolExecutor(MAX_THREADS))
        self._thread = threading.Thread(target=self._run_forever, name="runs", daemon=True)
        self._thread.start()

    def _run_forever(self) -> None:
        while True:
            # `sys.exit()` in someone's node would end the loop. Its task gets the error too.
            with suppress(SystemExit, KeyboardInterrupt):
                return self._loop.run_forever()

    def submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        if self._loop.is_closed():
            work.close()
            raise ThreadglassError("This workspace is closed.")
        return asyncio.run_coroutine_threadsafe(_run(work), self._loop)

    def call(self, work: Coroutine[Any, Any, T]) -> T:
        """Wait for the result. Works in Jupyter too, whose own loop is never touched."""
        return self.submit(work).result()

    def close(self) -> None:
        self.call(_cancel_the_rest())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()


async def until_idle(latest: Callable[[], asyncio.Task[Any] | None]) -> None:
    """Also waits for any task that has followed meanwhile."""
    while (task := latest()) and not task.done():
        await asyncio.wait([task])


async def _run(work: Coroutine[Any, Any, T]) -> T:
    with no_tracing(), translate_errors():
        return await work


def no_tracing() -> AbstractContextManager[None]:
    """LangChain would send every prompt to LangSmith if some other project had switched that on."""
    # LangSmith takes half a second to import. Without LangGraph's runtime, nothing can run.
    if "langgraph.pregel" not in sys.modules:
        return nullcontext()
    from langsmith import tracing_context

    return tracing_context(enabled=False)


async def _cancel_the_rest() -> None:
    tasks = asyncio.all_tasks() - {asyncio.current_task()}
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
    await asyncio.get_running_loop().shutdown_asyncgens()
