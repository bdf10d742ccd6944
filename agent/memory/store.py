"""The store that the graph is compiled with: LangGraph's own, plus history and ranking.

Any node may call `put`, `get`, `delete` and `search` on it as usual. A change is written to the
version history first and to LangGraph's store second. After a crash between the two, the next start
completes it.
"""

import asyncio
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice

from langgraph.store.base import BaseStore, GetOp, Item, Op, PutOp, Result, SearchItem, SearchOp

from ..accounts.keys import Namespace, owner_of
from ..background.activity import note_store_use
from ..storage.backend import Backend
from ..storage.error_messages import translate_errors
from ..storage.vacuum import Vacuum
from ..text.ids import new_id
from .memory import Memory, Origin, Source, clean_value
from .search.search_index import SearchIndex
from .version_history import VersionHistory

BATCH = 500  # SQLite limits the values in one statement


class MemoryItem(SearchItem):
    """A search result that also says when the memory was said, and which version it is."""

    def __init__(self, memory: Memory, item: Item) -> None:
        times = item.created_at, item.updated_at
        super().__init__(item.namespace, item.key, item.value, *times, memory.score)
        self.memory = memory


class MemoryStore(BaseStore):
    def __init__(
        self, backend: Backend, history: VersionHistory, search_index: SearchIndex, vacuum: Vacuum
    ) -> None:
        self.vacuum = vacuum
        self.history = history
        self.search_index = search_index
        self._inner = backend.store
        self._thread_lock = threading.RLock()
        self._process_lock = backend.lock("memories")
        with self.changing():
            self._catch_up()

    @contextmanager
    def changing(self) -> Iterator[None]:
        """A lock to hold from reading to saving, so that no other writer can come in between."""
        with self._thread_lock, translate_errors(), self._process_lock:
            yield

    def save(self, versions: Sequence[Memory]) -> None:
        if not versions:
            return
        with self.changing():
            self.history.append(versions)
            self._catch_up()
        for owner in {memory.owner for memory in versions}:
            self.search_index.index_soon(owner)
        for memory in versions:
            if memory.status != "proposed":  # a proposal is not in the store yet
                action = "put" if memory.status == "live" else "delete"
                note_store_use(action, memory.namespace, memory.key)

    def held(self, memories: Sequence[Memory]) -> list[Memory]:
        """The same memories, each with the value that LangGraph's store holds for it."""
        items = self._get(memories)
        # Postgres reorders an object's fields. If that is the only difference, keep our order.
        return [
            memory if memory.value == item.value else replace(memory, value=item.value)
            for memory, item in zip(memories, items, strict=True)
            if item
        ]

    def remove_all(self, owner: Namespace) -> None:
        """Every memory of one owner, with its history."""
        with self.changing():
            live = self.history.page(owner, "live", owner, None, 0)
            self.save([memory.then("deleted") for memory in live])
            self.history.remove_all(owner)
        self.search_index.index(owner)

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        return [self._run(op) for op in ops]

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, ops)

    def _run(self, op: Op) -> Result:
        if isinstance(op, PutOp):
            self._put(op)
            return None
        if isinstance(op, SearchOp) and op.query:
            return self._search(op, op.query)
        return self._in_batches(iter([op]))[0]

    def _put(self, op: PutOp) -> None:
        source, now = Source("code"), time.time()
        with self.changing():
            old = self._live_at([(op.namespace, op.key)]).get((op.namespace, op.key))
            if op.value is None:
                self.save([old.then("deleted", source)] if old else [])
                return
            value = clean_value(dict(op.value))
            if old is None:
                origin = Origin.of(source, now)
                self.save([Memory(new_id(), op.namespace, op.key, value, source, origin, now, now)])
            elif old.value != value:
                self.save([old.then("edited", source, value=value)])

    def _search(self, op: SearchOp, query: str) -> list[SearchItem]:
        allowed = None
        if op.filter:
            # The inner store knows the filter language; it only cannot rank.
            passed = self._inner.search(op.namespace_prefix, filter=op.filter, limit=2**31)
            allowed = {(item.namespace, item.key) for item in passed}
        found = self.search_index.rank([op.namespace_prefix], query, op.offset + op.limit, allowed)
        note_store_use("search", op.namespace_prefix, f"{len(found[op.offset :])} found")
        pairs = zip(found[op.offset :], self._get(found[op.offset :]), strict=True)
        return [MemoryItem(memory, item) for memory, item in pairs if item]

    def _get(self, memories: Sequence[Memory]) -> list[Item | None]:
        results = self._in_batches(GetOp(memory.namespace, memory.key) for memory in memories)
        return [result if isinstance(result, Item) else None for result in results]

    def _catch_up(self) -> None:
        if places := self.history.unstored():
            live = self._live_at(places)
            self._in_batches(
                PutOp(*place, live[place].value if place in live else None) for place in places
            )
            self.history.mark_stored()

    def _live_at(self, places: list[tuple[Namespace, str]]) -> dict[tuple[Namespace, str], Memory]:
        keys_by_owner: dict[Namespace, set[str]] = {}
        for namespace, key in places:
            keys_by_owner.setdefault(owner_of(namespace), set()).add(key)
        return {
            (memory.namespace, memory.key): memory
            for owner, keys in keys_by_owner.items()
            for memory in self.history.newest(owner, "key", keys)
            if memory.status == "live"
        }

    def _in_batches(self, ops: Iterator[Op]) -> list[Result]:
        results: list[Result] = []
        while batch := list(islice(ops, BATCH)):
            with translate_errors():
                results += self._inner.batch(batch)
        return results
