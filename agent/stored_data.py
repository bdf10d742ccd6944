"""The storage, its users and their memories, with no graph and no model.

A workspace is built on this. Commands that need no more open it alone, which is twice as quick.
"""

from contextlib import AsyncExitStack, ExitStack
from typing import Self

from .accounts.profiles import Account, Tenant, tenant_names
from .background.event_loop import BackgroundLoop
from .memory.memories import Knowledge, Memories
from .memory.search.search_index import SearchIndex
from .memory.store import MemoryStore
from .memory.version_history import VersionHistory
from .models.embedders.choose import choose_embedder
from .settings import Settings
from .storage.open_backend import open_backend
from .storage.vacuum import Vacuum

DEFAULT_TENANT = "default"


class StoredData:
    # The Lab's broken set-ups override this, or `account`.
    memories_type = Memories

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        # If a later part fails to open, the earlier ones are closed again.
        with ExitStack() as parts:
            self._open(parts)
            self._parts: ExitStack | None = parts.pop_all()

    def _open(self, parts: ExitStack) -> None:
        self.loop = loop = BackgroundLoop()
        parts.callback(loop.close)
        stack = AsyncExitStack()
        parts.callback(lambda: loop.call(stack.aclose()))
        self.backend = loop.call(stack.enter_async_context(open_backend(self.settings)))

        self.embedder = choose_embedder(self.settings)
        history = VersionHistory(self.backend.catalogue)
        search = SearchIndex(history, self.embedder)
        parts.callback(search.close)
        self.vacuum = Vacuum(self.backend, deferred=self.settings.share)
        self._memories = MemoryStore(self.backend, history, search, self.vacuum)
        parts.callback(self.vacuum.catch_up)

    @property
    def location(self) -> str:
        return self.backend.location

    def tenant(self, name: str) -> Tenant:
        return Tenant(self.backend.catalogue, name)

    def account(self, name: str, tenant: str) -> Account:
        return Account(self.tenant(tenant), name)

    def memories(self, name: str, tenant: str = DEFAULT_TENANT) -> Memories:
        return self.memories_type(self._memories, self.account(name, tenant))

    def users(self, tenant: str = DEFAULT_TENANT) -> list[str]:
        """Names, most recently active first."""
        return self.tenant(tenant).user_names()

    def tenants(self) -> list[str]:
        return tenant_names(self.backend.catalogue)

    def knowledge(self, tenant: str = DEFAULT_TENANT) -> Knowledge:
        """Facts that every user of the tenant can recall, and no model can change."""
        return Knowledge(self._memories, self.tenant(tenant))

    def close(self) -> None:
        if parts := self._parts:
            self._parts = None
            parts.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self.close()
