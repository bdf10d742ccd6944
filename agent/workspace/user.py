"""One user of one tenant. Its methods can reach only that user's threads and memories."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..accounts.page_state import PageState
from ..accounts.profiles import LearningMode
from ..graphs.custom.store import GraphStore
from ..memory.memories import Memories
from ..memory.memory import Memory
from ..text.ids import readable_id
from ..text.keywords import plain_keywords
from ..threads.catalogue.metadata import Metadata, matches
from ..threads.catalogue.search import Match, search_threads
from ..threads.catalogue.tables import ThreadTables
from ..threads.catalogue.threads import ThreadRecord
from ..threads.thread import Thread
from ..threads.write_state import ThreadWriter


@dataclass(eq=False, repr=False)
class User:
    memories: Memories
    _open_thread: Callable[[str, Memories], Thread]
    _tables: ThreadTables
    _writer: ThreadWriter
    graph_store: GraphStore | None = None  # with a graph of your own

    def __post_init__(self) -> None:
        self.account = self.memories.account
        self.page_state = PageState(self._tables.catalogue, self.account)

    @property
    def name(self) -> str:
        """As it was first typed."""
        return profile.name if (profile := self.account.find()) else self.account.name

    @property
    def tenant(self) -> str:
        return self.account.tenant.name

    @property
    def learning(self) -> LearningMode:
        """Whether chats add to memory: "automatic", "ask" or "off"."""
        return self.account.learning()

    @learning.setter
    def learning(self, mode: LearningMode) -> None:
        self.account.set_learning(mode)

    def create(self) -> None:
        """List this user before they have said anything."""
        self.account.ensure()

    def thread(self, thread_id: str | None = None) -> Thread:
        """Open or start a thread. With no thread_id, an unused one is made up."""
        thread = self._open_thread(readable_id() if thread_id is None else thread_id, self.memories)
        return self.thread() if thread_id is None and thread.record() else thread

    def threads(
        self, limit: int | None = None, *, metadata: Metadata | None = None
    ) -> list[ThreadRecord]:
        """Most recent first; with `metadata`, only those that have it."""
        if (profile := self.account.find()) is None:
            return []
        found = self._tables.threads.recent(profile, None if metadata else limit)
        return [record for record in found if matches(record.metadata, metadata or {})][:limit]

    def marked_threads(self, limit: int | None = None) -> list[ThreadRecord]:
        """Those that are pinned, or wait for an approval."""
        profile = self.account.find()
        return self._tables.threads.marked(profile, limit) if profile else []

    def import_thread(
        self,
        data: bytes,
        thread_id: str | None = None,
        report: Callable[[float], object] = lambda _: None,
    ) -> Thread:
        """A thread from its JSON export, under its own thread_id unless another is given."""
        document = self.thread().read_file(data)
        thread = self.thread(document.thread_id if thread_id is None else thread_id)
        thread.restore(document, report)
        return thread

    def count_memories(self) -> int:
        if self.graph_store and (profile := self.account.find()):
            return sum(self.graph_store.history.namespaces(profile.id).values())
        return sum(self.memories.namespaces().values())

    def clear(self) -> None:
        """Erase every thread and memory. The name, its sign-in and its progress stay."""
        if profile := self.account.find():
            with self.memories.store.vacuum.erasing(at_once=True):
                for record in self._tables.threads.all_of(profile):
                    self._writer.delete(record)
                self.memories.store.remove_all(profile.scope.namespace)
                if self.graph_store:
                    self.graph_store.erase(profile.id)
                self.page_state.clear()

    def erase(self) -> None:
        """Remove all that is stored about this user. If it is cut short, call it again."""
        with self.memories.store.vacuum.erasing(at_once=True):
            while profile := self.account.find(anew=True):  # a tab may start a thread meanwhile
                self.clear()
                with self.memories.store.changing():
                    self.memories.store.remove_all(profile.scope.namespace)
                    self.account.remove(profile)

    def search_threads(self, query: str, limit: int = 20) -> list[Match]:
        profile, catalogue = self.account.find(), self._tables.catalogue
        return search_threads(catalogue, profile, query, limit) if profile else []

    def threads_that_said(self, versions: Sequence[Memory]) -> list[ThreadRecord]:
        """Where these memories' words remain: deleting a memory does not rewrite a chat."""
        queries = {" ".join(plain_keywords(memory.text)) for memory in versions}
        found = [match.thread for query in queries for match in self.search_threads(query)]
        sources = {memory.source.thread_id for memory in versions}
        found += filter(None, (self.thread(source).record() for source in sources if source))
        return list({record.id: record for record in found}.values())
