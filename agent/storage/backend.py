"""What every kind of storage provides."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, Protocol

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.store.base import BaseStore
from sqlalchemy import text

from .catalogue import Catalogue


class Lock(Protocol):
    """Held by one process at a time, and freed if that process dies."""

    def acquire(self, *, blocking: bool) -> object:
        """Raises TimeoutError if the lock is taken and `blocking` is false."""

    def release(self) -> None: ...

    def __enter__(self) -> object: ...

    def __exit__(self, kind: Any, error: Any, trace: Any, /) -> object: ...


@dataclass(frozen=True)
class Backend:
    checkpointer: BaseCheckpointSaver[str]
    store: BaseStore
    catalogue: Catalogue
    lock: Callable[[str], Lock]
    presence: str  # a lock that is held until this closes, so others can tell that we are alive
    location: str  # safe to show
    size: Callable[[], int]  # in bytes, of everything
    thread_sizes: Callable[[], dict[str, int]]  # of each thread's checkpoints, by its key
    namespaces: Callable[[str], list[str]]  # a thread's `checkpoint_ns`, one for each subgraph run
    compact: Callable[[], None]  # gives back the space of what was deleted
    # A checkpointer for one thread of Python, to write many checkpoints at once.
    in_bulk: Callable[[], AbstractContextManager[BaseCheckpointSaver[str]]]


def namespaces_in(catalogue: Catalogue, thread_key: str) -> list[str]:
    query = text("SELECT DISTINCT checkpoint_ns FROM checkpoints WHERE thread_id = :key")
    return catalogue.scalars(query.bindparams(key=thread_key))


def strict_serializer() -> JsonPlusSerializer:
    """By default, loading a checkpoint may call any Python function that it names."""
    return JsonPlusSerializer(allowed_msgpack_modules=None)
