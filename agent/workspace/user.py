"""A handle bound to one user of one tenant. Nothing reached from it belongs to anyone else."""

from collections.abc import Callable, Sequence

from ..accounts.page_state import PageState
from ..accounts.profiles import LearningMode
from ..memory.memories import Memories
from ..memory.memory import Memory
from ..text.ids import readable_id
from ..text.keywords import plain_keywords
from ..threads.catalogue.metadata import Metadata, matches
from ..threads.catalogue.search import Match, search_threads
from ..threads.catalogue.threads import ThreadRecord
from ..threads.files.importing import restore
from ..threads.files.validation import read_thread_file
from ..threads.services import Services
from ..threads.thread import Thread


class User:
    def __init__(self, services: Services, memories: Memories) -> None:
        self.memories = memories
        self._services = services
        self._account = memories.account
        self.page_state = PageState(services.catalogue.engine, memories.account)

    @property
    def name(self) -> str:
        """As it was first typed."""
        return profile.name if (profile := self._account.find()) else self._account.name

    @property
    def tenant(self) -> str:
        return self._account.tenant.name

    @property
    def learning(self) -> LearningMode:
        """Whether chats add to memory: "automatic", "ask" or "off"."""
        return self._account.learning()

    @learning.setter
    def learning(self, mode: LearningMode) -> None:
        self._account.set_learning(mode)

    def create(self) -> None:
        """List this user before they have said anything."""
        self._account.ensure()

    def thread(self, thread_id: str | None = None) -> Thread:
        """Open or start a thread. With no thread_id, an unused one is made up."""
        thread = Thread(
            self._services, self.memories, readable_id() if thread_id is None else thread_id
        )
        return self.thread() if thread_id is None and thread.record() else thread

    def threads(
        self, limit: int | None = None, *, metadata: Metadata | None = None
    ) -> list[ThreadRecord]:
        """Most recent first; with `metadata`, only those that have it."""
        if (profile := self._account.find()) is None:
            return []
        found = self._services.catalogue.recent(profile, None if metadata else limit)
        return [record for record in found if matches(record.metadata, metadata or {})][:limit]

    def marked_threads(self, limit: int | None = None) -> list[ThreadRecord]:
        """Those that are pinned, or wait for an approval."""
        profile = self._account.find()
        return self._services.catalogue.marked(profile, limit) if profile else []

    def import_thread(
        self,
        data: bytes,
        thread_id: str | None = None,
        report: Callable[[float], object] = lambda _: None,
    ) -> Thread:
        """A thread from its JSON export, under its own thread_id unless another is given."""
        document = read_thread_file(data)
        thread = self.thread(document.thread_id if thread_id is None else thread_id)
        restore(thread, document, report)
        return thread

    def clear(self) -> None:
        """Erase every thread and memory. The name, its sign-in and its progress stay."""
        if profile := self._account.find():
            with self._services.vacuum.erasing(at_once=True):
                for record in self._services.catalogue.all_of(profile):
                    self._services.delete(record)
                self.memories.store.remove_all(profile.scope.namespace)
                self.page_state.clear()

    def erase(self) -> None:
        """Remove all that is stored about this user. If it is cut short, call it again."""
        with self._services.vacuum.erasing(at_once=True):
            while profile := self._account.find(anew=True):  # a tab may start a thread meanwhile
                self.clear()
                with self.memories.store.changing():
                    self.memories.store.remove_all(profile.scope.namespace)
                    self._account.remove(profile)

    def search_threads(self, query: str, limit: int = 20) -> list[Match]:
        profile, engine = self._account.find(), self._services.catalogue.engine
        return search_threads(engine, profile, query, limit) if profile else []

    def threads_that_said(self, versions: Sequence[Memory]) -> list[ThreadRecord]:
        """Where these memories' words remain: deleting a memory does not rewrite a chat."""
        queries = {" ".join(plain_keywords(memory.text)) for memory in versions}
        found = [match.thread for query in queries for match in self.search_threads(query)]
        sources = {memory.source.thread_id for memory in versions}
        found += filter(None, (self.thread(source).record() for source in sources if source))
        return list({record.id: record for record in found}.values())
