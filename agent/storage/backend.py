"""What every kind of storage provides."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.store.base import BaseStore
from sqlalchemy import Engine


class Lock(Protocol):
    """Held by one process at a time, and freed if that process dies."""

    def acquire(self, *, blocking: bool) -> object:
        """Raises TimeoutError if the lock is taken and `blocking` is false."""

    def release(self) -> None: ...


@dataclass(frozen=True)
class Backend:
    checkpointer: BaseCheckpointSaver[str]
    store: BaseStore
    catalogue: Engine
    lock: Callable[[str], Lock]
    location: str


def strict_serializer() -> JsonPlusSerializer:
    """By default, loading a checkpoint may call any Python function that it names."""
    return JsonPlusSerializer(allowed_msgpack_modules=None)
