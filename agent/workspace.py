"""The way in, for pages, commands and notebooks alike.

A workspace holds the compiled graph, the storage, the background loop and the running turns.
"""

import atexit
from contextlib import AsyncExitStack, ExitStack
from typing import Any, Self

from .graph import Graph, build_graph
from .learner import Learner
from .loop import BackgroundLoop
from .memory.backlog import Backlog
from .memory.embedders import choose_embedder
from .memory.ledger import Ledger
from .memory.memories import Knowledge, Memories
from .memory.search import Search
from .memory.store import MemoryStore
from .models.desk import ModelDesk
from .models.registry import Models
from .profiles import Account, Tenant
from .settings import Settings, load_settings
from .storage.backend import Backend
from .storage.in_memory import open_in_memory
from .storage.sqlite import open_sqlite
from .threads.services import Services
from .user import User

DEFAULT_TENANT = "default"


class Workspace:
    # With `account` and `compile`, this is where the isolation lab wires in its mistakes.
    memories_type = Memories

    @classmethod
    def open(cls, **overrides: Any) -> Self:
        """Keywords override the environment: `Workspace.open(ollama_model="practice")`."""
        return cls(load_settings(**overrides))

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        # If a later part fails to open, the earlier ones are closed again.
        with ExitStack() as parts:
            self.loop = loop = BackgroundLoop()
            parts.callback(loop.close)
            self._backend = self._open_backend(loop, parts)
            self.embedder = choose_embedder(settings)
            ledger = Ledger(self._backend.catalogue)
            search = Search(ledger, self.embedder)
            parts.callback(search.close)
            self.store = MemoryStore(self._backend, ledger, search)
            self.checkpointer = self._backend.checkpointer
            self.graph = self.compile()
            models = Models(settings)
            parts.callback(lambda: loop.call(models.close()))
            self.models = ModelDesk(models, loop)
            self._services = Services(loop, self._backend, self.graph, models)
            for record in self._services.catalogue.unsettled():
                loop.call(self._services.guard.repair(record))
            self._backlog = Backlog(self._backend.catalogue)
            self.learner = Learner(self._services, self._backlog, self.user, self._backend.lock)
            self._parts: ExitStack | None = parts.pop_all()
        atexit.register(self.close, wait=False)

    def _open_backend(self, loop: BackgroundLoop, parts: ExitStack) -> Backend:
        in_memory = self.settings.database == "memory"
        stack = AsyncExitStack()
        parts.callback(lambda: loop.call(stack.aclose()))
        opening = open_in_memory() if in_memory else open_sqlite(self.settings.home)
        return loop.call(stack.enter_async_context(opening))

    def compile(self) -> Graph:
        return build_graph(self.checkpointer, self.store)

    def account(self, name: str, tenant: str) -> Account:
        return Account(self.tenant(tenant), name)

    @property
    def location(self) -> str:
        return self._backend.location

    def user(self, name: str, tenant: str = DEFAULT_TENANT) -> User:
        return User(
            self._services,
            self.memories_type(self.store, self.account(name, tenant), self._backlog),
        )

    def users(self, tenant: str = DEFAULT_TENANT) -> list[str]:
        """Names, most recently active first."""
        return self.tenant(tenant).user_names()

    def knowledge(self, tenant: str = DEFAULT_TENANT) -> Knowledge:
        """Facts that every user of the tenant can recall, and no model can change."""
        return Knowledge(self.store, self.tenant(tenant))

    def wait(self) -> None:
        """Return once every turn has ended and has been learned from."""
        self._services.runner.wait()
        self.learner.wait()

    def close(self, *, wait: bool = True) -> None:
        """Without `wait`, replies stop where they are, and learning goes on at the next start."""
        if self._parts is None:
            return
        parts, self._parts = self._parts, None
        atexit.unregister(self.close)
        with parts:
            try:
                if wait:
                    self.wait()
            finally:
                self.learner.close()
                for run in self._services.runner.active():
                    run.stop()
                self._services.runner.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self.close(wait=kind is not KeyboardInterrupt)

    def tenant(self, name: str) -> Tenant:
        return Tenant(self._backend.catalogue, name)
