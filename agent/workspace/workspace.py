"""The entry point for pages, commands and notebooks alike.

A workspace holds the compiled graph, the storage, the background loop and the running turns.
"""

import concurrent.futures.thread  # noqa: F401
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from ..graph import Graph, build_graph
from ..graphs.builtin import BuiltInAdapter
from ..memory.learning.queue import LearningQueue
from ..memory.memories import Memories
from ..models.registry import ModelRegistry
from ..models.status import ModelStatus
from ..settings import Settings, load_settings
from ..storage.error_messages import translate_errors
from ..stored_data import DEFAULT_TENANT, StoredData
from ..threads.catalogue.tables import ThreadTables
from ..threads.graph_adapter import GraphAdapter
from ..threads.langgraph_internals import Compiled
from ..threads.read_state import StateReader
from ..threads.runs.outbox import Outbox
from ..threads.runs.runner import Runner
from ..threads.runs.thread_lock import ThreadLock
from ..threads.thread import Thread
from ..threads.write_state import ThreadWriter
from .learner import Learner
from .preparer import Preparer
from .user import User

_open: set["Workspace"] = set()


def _close_all() -> None:
    for workspace in list(_open):
        workspace.close(wait=False)


# Unlike `atexit`, this runs before the thread pools imported above stop, which saving needs.
threading._register_atexit(_close_all)  # type: ignore[attr-defined]  # noqa: SLF001


class Workspace(StoredData):
    reader_type = StateReader

    @classmethod
    def open(cls, graph: Any = None, **overrides: Any) -> "Workspace":
        """Keywords override the environment: `Workspace.open(ollama_model="practice")`.

        `graph` is a graph of your own, or a target such as "graph.py:builder".
        """
        settings = load_settings(**overrides)
        if graph is None and settings.graph is None:
            return cls(settings)
        from .graph_workspace import GraphWorkspace

        return GraphWorkspace.load(settings, settings.graph if graph is None else graph)

    def __init__(self, settings: Settings) -> None:
        self.trouble: str | None = None  # why the last backup or cleanup failed
        self._exclusive = threading.RLock()
        super().__init__(settings)
        _open.add(self)

    def _open(self, parts: ExitStack) -> None:
        super()._open(parts)
        loop, settings, catalogue = self.loop, self.settings, self.backend.catalogue
        models = ModelRegistry(settings)
        parts.callback(lambda: loop.call(models.close()))
        self.models = ModelStatus(models, loop)
        self.checkpointer = self.backend.checkpointer
        self.store: Any = self._memories  # the one that the graph is compiled with

        self.adapter = adapter = self.adapt()
        self.tables = tables = ThreadTables(catalogue, adapter)
        self.reader = reader = self.reader_type(adapter, self.checkpointer, tables.checkpoints)
        lock = ThreadLock(self.backend, tables, reader)
        self.runner = Runner(loop, adapter, tables, reader, lock, Outbox(self.backend))
        if settings.share:
            from ..threads.runs.rate_limit import RateLimit  # its library is slow to import

            self.runner.rate_limit = RateLimit(settings.rate)
        self.writer = ThreadWriter(loop, adapter, tables, reader, lock, self.runner, self.backend)
        self.repair()
        queue = LearningQueue(catalogue)
        self.learner = Learner(loop, self.runner, queue, self.user, self.backend.lock)
        self.preparer: Preparer | None = None
        if isinstance(adapter, BuiltInAdapter):
            self.preparer = Preparer(loop, self.runner, self.learner, adapter, self.user)
            self.vacuum.listeners.append(self.preparer.forget)

    def compile(self) -> Graph:
        return build_graph(self.checkpointer, self.store)

    def adapt(self) -> GraphAdapter:
        return BuiltInAdapter(self.compile(), self.models.registry)

    @property
    def graph(self) -> Compiled:
        return self.adapter.graph

    def user(self, name: str, tenant: str = DEFAULT_TENANT) -> User:
        return User(self.memories(name, tenant), self._thread, self.tables, self.writer)

    def _thread(self, thread_id: str, memories: Memories) -> Thread:
        parts = self.loop, self.adapter, self.tables, self.reader, self.runner, self.writer
        return Thread(thread_id, memories, *parts)

    def repair(self) -> None:
        """Finish whatever a crash or a fault left half done."""
        self.writer.repair_all()
        self.vacuum.catch_up()

    @contextmanager
    def exclusive(self, name: str) -> Iterator[None]:
        """Keeps every other thread and process out of a block of the same name."""
        with self._exclusive, translate_errors(), self.backend.lock(name):
            yield

    def wait(self) -> None:
        """Return once every turn has ended and has been learned from."""
        self.runner.wait()
        self.learner.wait()

    def halt(self) -> None:
        """From now on nothing waits for a model. It returns at once, from any thread."""
        self.learner.halt()
        if self.preparer:
            self.preparer.halt()
        self.runner.halt()

    def on_close(self, callback: Callable[[], None]) -> None:
        """Runs while the storage is still open."""
        if self._parts:
            self._parts.callback(callback)

    def close(self, *, wait: bool = True) -> None:
        """Without `wait`, replies stop where they are, and learning goes on at the next start."""
        if self._parts is None:
            return
        parts, self._parts = self._parts, None
        _open.discard(self)
        with parts:
            try:
                if wait:
                    self.wait()
            finally:
                self.halt()
                self.wait()
                if self.preparer:
                    self.preparer.wait()

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self.close(wait=kind is not KeyboardInterrupt)
