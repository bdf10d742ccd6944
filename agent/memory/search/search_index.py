"""Keeps each owner's index up to date, embeds what is new, and ranks.

Search never waits for a download. Until the vectors are there, it ranks by keyword alone.
"""

import logging
import threading
import time
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

from ...accounts.keys import Namespace, owner_of
from ...models.embedders.base import Embedder, Scores
from ..memory import Memory, by_score
from ..version_history import VersionHistory
from .owner_index import OwnerIndex
from .ranking import rank
from .standing import EXAMPLES, standing
from .vectors import Vectors

log = logging.getLogger(__name__)
BATCH = 32
PATIENCE_SECONDS = 0.5


class SearchIndex:
    def __init__(self, history: VersionHistory, embedder: Embedder) -> None:
        self.embedder = embedder
        self._history = history
        self._vectors = Vectors(history.catalogue, embedder.name)
        self._indexes: dict[Namespace, OwnerIndex] = {}
        self._waiting: set[Namespace] = set()
        self._worker = ThreadPoolExecutor(1, "embedding")
        self._closing = threading.Event()
        self._examples: Scores | None = None
        self._last_query: tuple[str, Scores | None] = "", None

    def rank(
        self,
        prefixes: Sequence[Namespace],
        query: str,
        limit: int,
        allowed: Collection[tuple[Namespace, str]] | None = None,
        *,
        with_floor: bool = True,
    ) -> list[Memory]:
        def admit(memory: Memory) -> bool:
            inside = any(memory.namespace[: len(prefix)] == prefix for prefix in prefixes)
            return inside and (allowed is None or (memory.namespace, memory.key) in allowed)

        owners = [owner for prefix in prefixes for owner in self._owners(prefix)]
        indexes = {owner: index for owner in owners if (index := self.index(owner)).memories}
        if not indexes:
            return []
        # A turn searches the user's memories and the shared ones with the same query.
        last, vector = self._last_query
        if last != query or vector is None:
            self._last_query = query, (vector := self.embedder.query(query))
        found: list[Memory] = []
        for owner, index in indexes.items():
            if vector is not None:
                self._catch_up(owner, index)
            with index.lock:
                found += rank(index, query, vector, self.embedder, limit, admit, with_floor)
        return sorted(found, key=by_score)[:limit]

    def standing(self, owner: Namespace) -> list[Memory]:
        index = self.index(owner)
        if self._examples is None:
            self._examples = self.embedder.documents(EXAMPLES)
        if self._examples is not None:
            self._catch_up(owner, index)
        with index.lock:
            if index.standing is not None:
                return index.standing
            found = standing(index, self._examples, self.embedder)
            # Without vectors, do not cache the answer while the embedder may still load.
            index.standing = found if self._examples is not None or self.embedder.problem else None
            return found

    def index(self, owner: Namespace) -> OwnerIndex:
        """Up to date, also with what other processes have changed."""
        index = self._indexes.setdefault(owner, OwnerIndex())
        with index.lock:
            if (clock := self._history.clock(owner)) < index.clock:  # the owner has been erased
                index = self._indexes[owner] = OwnerIndex()
            elif clock != index.clock:
                index.apply(self._history.changes(owner, after=index.clock))
                if index.clock == 0:
                    for saved in self._vectors.load(owner):
                        index.set_vector(*saved)
                index.clock = clock
        return index

    def index_soon(self, owner: Namespace) -> None:
        if owner not in self._waiting and not self._closing.is_set():
            self._waiting.add(owner)
            self._worker.submit(self._index_quietly, owner)

    def index_now(self, owner: Namespace) -> None:
        """Wait for the embedder and for every vector, if they are to be had."""
        index = self.index(owner)
        if index.memories:
            self.embedder.wait()
            self._embed_all(owner, index)

    def close(self) -> None:
        # Vectors that are still missing are made when they are next needed.
        self._closing.set()
        self._worker.shutdown(cancel_futures=True)

    def _owners(self, prefix: Namespace) -> list[Namespace]:
        if len(owner_of((*prefix, ""))) <= len(prefix):
            return [owner_of(prefix)]
        return self._history.owners(prefix)

    def _catch_up(self, owner: Namespace, index: OwnerIndex) -> None:
        """A fact saved a moment ago must be found now; a big import may take its time."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while 0 < len(index.unembedded) <= 16 * BATCH and time.monotonic() < deadline:
            if not self._embed_some(owner, index):
                break
        if index.unembedded:
            self.index_soon(owner)

    def _index_quietly(self, owner: Namespace) -> None:
        self._waiting.discard(owner)
        try:
            self._embed_all(owner, self.index(owner))
        except Exception:
            log.exception("Could not index memories")

    def _embed_all(self, owner: Namespace, index: OwnerIndex) -> None:
        while not self._closing.is_set() and self._embed_some(owner, index):
            pass

    def _embed_some(self, owner: Namespace, index: OwnerIndex) -> bool:
        with index.embedding_lock:
            with index.lock:
                batch = list(islice(index.unembedded.values(), BATCH))
            vectors = self.embedder.documents([memory.text for memory in batch]) if batch else None
            if vectors is None:
                return False
            self._vectors.save(owner, batch, vectors)
            with index.lock:
                for memory, vector in zip(batch, vectors, strict=True):
                    index.set_vector(memory.id, memory.version, vector)
        return True
