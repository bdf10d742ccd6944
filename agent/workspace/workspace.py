"""The entry point for pages, commands and notebooks alike.

A workspace holds the compiled graph, the storage, the background loop and the running turns.
"""

import concurrent.futures.thread  # noqa: F401
import threading
from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack, ExitStack, contextmanager
from typing import Any, Self

from ..accounts.profiles import Account, Tenant, tenant_names
from ..background.event_loop import BackgroundLoop
from ..graph import Graph, build_graph
from ..graphs.builtin import BuiltInAdapter
from ..memory.learning.queue import LearningQueue
from ..memory.memories import Knowledge, Memories
from ..memory.search.search_index import SearchIndex
from ..memory.store import MemoryStore
from ..memory.version_history import VersionHistory
from ..models.embedders.choose import choose_embedder
from ..models.registry import ModelRegistry
from ..models.status import ModelStatus
from ..settings import Settings, load_settings
from ..storage.backend import Backend
from ..storage.error_messages import translate_errors
from ..storage.open_backend import open_backend
from ..storage.vacuum import Vacuum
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

DEFAULT_TENANT = "default"

_open: set["Workspace"] = set()


def _close_all() -> None:
    for workspace in list(_open):
        workspace.close(wait=False)


# Unlike `atexit`, this runs before the thread pools imported above stop, which saving needs.
threading._register_atexit(_close_all)  # type: ignore[attr-defined]  # noqa: SLF001


class Workspace:
    # The Lab's broken set-ups override this, `account` or `compile`.
    memories_type = Memories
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
        self.settings = settings
        self.trouble: str | None = None  # why the last backup or cleanup failed
        self._exclusive = threading.RLock()
        # If a later part fails to open, the earlier ones are closed again.
        with ExitStack() as parts:
            self.loop = loop = BackgroundLoop()
            parts.callback(loop.close)
            self.backend = self._open_backend(loop, parts)
            self.checkpointer, catalogue = self.backend.checkpointer, self.backend.catalogue
            models = ModelRegistry(settings)
            parts.callback(lambda: loop.call(models.close()))
            self.models = ModelStatus(models, loop)

            self.embedder = choose_embedder(settings, models.provider)
            history = VersionHistory(catalogue)
            search = SearchIndex(history, self.embedder)
            parts.callback(search.close)
            self.vacuum = Vacuum(self.backend, deferred=settings.share)
            self._memories = MemoryStore(self.backend, history, search, self.vacuum)
            self.store: Any = self._memories  # the one that the graph is compiled with

            self.adapter = adapter = self.adapt()
            self.tables = tables = ThreadTables(catalogue, adapter)
            self.reader = reader = self.reader_type(adapter, self.checkpointer, tables.checkpoints)
            lock = ThreadLock(self.backend, tables, reader)
            self.runner = Runner(loop, adapter, tables, reader, lock, Outbox(self.backend))
            if settings.share:
                from ..threads.runs.rate_limit import RateLimit  # its library is slow to import

                self.runner.rate_limit = RateLimit(settings.rate)
            self.writer = ThreadWriter(loop, adapter, tables, reader, lock, self.runner)
            self.repair()
            parts.callback(self.vacuum.catch_up)
            queue = LearningQueue(catalogue)
            self.learner = Learner(loop, self.runner, queue, self.user, self.backend.lock)
            self.preparer: Preparer | None = None
            if isinstance(adapter, BuiltInAdapter):
                self.preparer = Preparer(loop, self.runner, self.learner, adapter, self.user)
            self._parts: ExitStack | None = parts.pop_all()
        _open.add(self)

    def _open_backend(self, loop: BackgroundLoop, parts: ExitStack) -> Backend:
        stack = AsyncExitStack()
        parts.callback(lambda: loop.call(stack.aclose()))
        return loop.call(stack.enter_async_context(open_backend(self.settings)))

    def compile(self) -> Graph:
        return build_graph(self.checkpointer, self.store)

    def adapt(self) -> GraphAdapter:
        return BuiltInAdapter(self.compile(), self.models.registry)

    @property
    def graph(self) -> Compiled:
        return self.adapter.graph

    def account(self, name: str, tenant: str) -> Account:
        return Account(self.tenant(tenant), name)

    @property
    def location(self) -> str:
        return self.backend.location

    def user(self, name: str, tenant: str = DEFAULT_TENANT) -> User:
        memories = self.memories_type(self._memories, self.account(name, tenant))
        return User(memories, self._thread, self.tables, self.writer)

    def _thread(self, thread_id: str, memories: Memories) -> Thread:
        parts = self.loop, self.adapter, self.tables, self.reader, self.runner, self.writer
        return Thread(thread_id, memories, *parts)

    def users(self, tenant: str = DEFAULT_TENANT) -> list[str]:
        """Names, most recently active first."""
        return self.tenant(tenant).user_names()

    def tenants(self) -> list[str]:
        return tenant_names(self.backend.catalogue)

    def knowledge(self, tenant: str = DEFAULT_TENANT) -> Knowledge:
        """Facts that every user of the tenant can recall, and no model can change."""
        return Knowledge(self.store, self.tenant(tenant))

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

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self.close(wait=kind is not KeyboardInterrupt)

    def tenant(self, name: str) -> Tenant:
        return Tenant(self.backend.catalogue, name)
