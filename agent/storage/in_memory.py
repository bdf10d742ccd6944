"""The backend that a restart forgets: MemorySaver, InMemoryStore and a catalogue in RAM."""

import sqlite3
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, nullcontext

from langgraph.checkpoint.memory import MemorySaver
from langgraph.store.memory import InMemoryStore
from sqlalchemy import QueuePool, create_engine, text

from .backend import Backend, strict_serializer
from .catalogue import Catalogue
from .migrations import migrate
from .sqlite.data_folder import SIZE


class _Unshared(nullcontext[None]):
    """No other process can see this storage, so there is nobody to keep out."""

    def acquire(self, *, blocking: bool) -> None:
        pass

    def release(self) -> None:
        pass


@asynccontextmanager
async def open_in_memory() -> AsyncIterator[Backend]:
    with closing(sqlite3.connect(":memory:", check_same_thread=False)) as connection:
        connection.execute("PRAGMA foreign_keys=ON")
        # The database is this one connection, so the pool lends it to one caller at a time.
        pool = {"poolclass": QueuePool, "pool_size": 1, "max_overflow": 0}
        engine = create_engine("sqlite://", creator=lambda: connection, **pool)
        migrate(engine)
        catalogue, checkpointer = Catalogue(engine), MemorySaver(serde=strict_serializer())

        def size() -> int:
            return int(catalogue.scalar(text(SIZE))) + sum(_thread_sizes(checkpointer).values())

        yield Backend(
            checkpointer,
            InMemoryStore(),
            catalogue,
            lock=lambda _: _Unshared(),
            presence="",
            location="memory",
            size=size,
            thread_sizes=lambda: _thread_sizes(checkpointer),
            namespaces=lambda key: [*checkpointer.storage.get(key, ())],
            compact=lambda: None,
            in_bulk=lambda: nullcontext(checkpointer),
        )


def _thread_sizes(saver: MemorySaver) -> dict[str, int]:
    # Each dictionary is copied first, since a turn may be adding to it.
    sizes: Counter[str] = Counter()
    for key, namespaces in saver.storage.copy().items():
        for checkpoint, metadata, _ in namespaces.get("", {}).copy().values():
            sizes[key] += len(checkpoint[1]) + len(metadata[1])
    for (key, *_), writes in saver.writes.copy().items():
        sizes[key] += sum(len(write[2][1]) for write in writes.copy().values())
    for (key, *_), blob in saver.blobs.copy().items():
        sizes[key] += len(blob[1])
    return sizes
