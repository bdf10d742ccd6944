"""Keeps each owner's index in step with the ledger, embeds what is new, and ranks.

Search never waits for a download. Until the vectors are there, it ranks by keyword alone.
"""

import logging
import threading
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

from ..identity import Namespace, owner_of
from .embedders import Embedder
from .index import Index
from .ledger import Ledger
from .ranking import rank
from .record import Memory
from .vectors import Vectors

log = logging.getLogger(__name__)
BATCH = 32


class Search:
    def __init__(self, ledger: Ledger, embedder: Embedder) -> None:
        self.embedder = embedder
        self._ledger = ledger
        self._vectors = Vectors(ledger.catalogue, embedder.name)
        self._indexes: dict[Namespace, Index] = {}
        self._waiting: set[Namespace] = set()
        self._worker = ThreadPoolExecutor(1, "embedding")
        self._closing = threading.Event()

    def rank(
        self,
        prefixes: Sequence[Namespace],
        query: str,
        limit: int,
        allowed: Collection[tuple[Namespace, str]] | None = None,
    ) -> list[Memory]:
        def admit(memory: Memory) -> bool:
            inside = any(memory.namespace[: len(prefix)] == prefix for prefix in prefixes)
            return inside and (allowed is None or (memory.namespace, memory.key) in allowed)

        owners = [owner for prefix in prefixes for owner in self._owners(prefix)]
        indexes = {owner: index for owner in owners if (index := self.index(owner)).memories}
        if not indexes:
            return []
        vector = self.embedder.query(query)
        found: list[Memory] = []
        for owner, index in indexes.items():
            # A fact saved a moment ago must be found now; a big import may take its time.
            if vector is not None and len(index.unembedded) <= BATCH:
                self._embed_some(owner, index)
            if index.unembedded:
                self.index_soon(owner)
            with index.lock:
                found += rank(index, query, vector, self.embedder, limit, admit)
        return sorted(found, key=lambda memory: -(memory.score or 0))[:limit]

    def index(self, owner: Namespace) -> Index:
        """Up to date, also with what other processes have changed."""
        index = self._indexes.setdefault(owner, Index())
        with index.lock:
            if (clock := self._ledger.clock(owner)) < index.clock:  # the owner has been erased
                index = self._indexes[owner] = Index()
            elif clock != index.clock:
                index.apply(self._ledger.changes(owner, after=index.clock))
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
        return self._ledger.owners(prefix)

    def _index_quietly(self, owner: Namespace) -> None:
        self._waiting.discard(owner)
        try:
            self._embed_all(owner, self.index(owner))
        except Exception:
            log.exception("Could not index memories")

    def _embed_all(self, owner: Namespace, index: Index) -> None:
        while not self._closing.is_set() and self._embed_some(owner, index):
            pass

    def _embed_some(self, owner: Namespace, index: Index) -> bool:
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
