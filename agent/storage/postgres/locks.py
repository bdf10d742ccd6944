"""Locks between processes that share a Postgres. One connection holds all of a process's locks,
so the server frees them if the process dies.
"""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from typing import Any, Self

import psycopg

from ..error_messages import translate_errors

RETRY_SECONDS = 0.005


class AdvisoryLocks:
    def __init__(self, connect: Callable[[], psycopg.Connection[Any]]) -> None:
        self._connect = connect
        self._connection = connect()
        # Locks belong to the whole database, and a scratch schema must not share ours.
        self._schema = self._ask("current_schema()")
        self._held: set[int] = set()
        self._mutex = threading.Lock()

    def lock(self, name: str) -> "AdvisoryLock":
        return AdvisoryLock(self, name)

    def key(self, name: str) -> int:
        return int.from_bytes(sha256(f"{self._schema} {name}".encode()).digest()[:7])

    def take(self, key: int) -> bool:
        with self._mutex, translate_errors():
            if key in self._held:  # Postgres would grant it to the same connection twice
                return False
            try:
                taken = self._ask(f"pg_try_advisory_lock({key})")
            except psycopg.OperationalError:
                self._reconnect()
                taken = self._ask(f"pg_try_advisory_lock({key})")
            if taken:
                self._held.add(key)
            return bool(taken)

    def give_back(self, key: int) -> None:
        with self._mutex, suppress(psycopg.OperationalError):  # it went with the connection
            self._held.discard(key)
            self._ask(f"pg_advisory_unlock({key})")

    def close(self) -> None:
        self._connection.close()

    def _reconnect(self) -> None:
        self._connection.close()
        self._connection = self._connect()
        for key in self._held:
            self._ask(f"pg_try_advisory_lock({key})")

    def _ask(self, expression: str) -> Any:
        return self._connection.execute(f"SELECT {expression}", prepare=False).fetchall()[0][0]


class AdvisoryLock:
    """Like a FileLock, it can be taken again by whoever holds it."""

    def __init__(self, locks: AdvisoryLocks, name: str) -> None:
        self.name = name
        self._locks = locks
        self._key = locks.key(name)
        self._depth = 0

    def acquire(self, *, blocking: bool) -> None:
        while not self._depth and not self._locks.take(self._key):
            if not blocking:
                raise TimeoutError
            time.sleep(RETRY_SECONDS)
        self._depth += 1

    def release(self) -> None:
        self._depth -= 1
        if not self._depth:
            self._locks.give_back(self._key)

    def __enter__(self) -> Self:
        self.acquire(blocking=True)
        return self

    def __exit__(self, *_: object) -> None:
        self.release()
