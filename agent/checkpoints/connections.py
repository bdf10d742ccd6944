"""Connections to another app's database that cannot change it."""

import sqlite3
import sys
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, Protocol, TypeVar

from langgraph.checkpoint.base import BaseCheckpointSaver

from ..errors import StorageError
from ..storage.open_backend import need_postgres_packages
from ..threads.langgraph_internals import reading_saver

T = TypeVar("T")


class Connection(Protocol):
    location: str  # safe to show
    writes: str  # SQL for (thread_id, checkpoint_ns, checkpoint_id, channel, type, blob)
    newest: str  # the same for each thread's newest state; with no channel, a whole checkpoint
    sizes: str  # SQL for (thread_id, channel, size)
    tables: str

    def read(self, work: Callable[[Any], T]) -> T:
        """Calls `work` with a DB-API connection."""

    def sql(self, query: str) -> str:
        """From `?` to this database's placeholders."""

    def saver(self, db: Any, serde: Any) -> BaseCheckpointSaver[Any]: ...

    def version(self) -> object:
        """Changes when the database does."""


class SqliteConnection:
    writes = "SELECT thread_id, checkpoint_ns, checkpoint_id, channel, type, value FROM writes"
    newest = """
        SELECT thread_id, '', checkpoint_id, '', type, checkpoint FROM checkpoints WHERE rowid IN (
            SELECT id FROM (SELECT rowid AS id, max(checkpoint_id) FROM checkpoints
            WHERE checkpoint_ns = '' GROUP BY thread_id))
    """
    sizes = """
        SELECT thread_id, '' AS channel, length(checkpoint) AS size FROM checkpoints
        UNION ALL SELECT thread_id, channel, length(value) FROM writes
    """
    tables = "SELECT name FROM sqlite_master"

    def __init__(self, target: str) -> None:
        self._file = Path(target.removeprefix("sqlite:///")).expanduser().resolve()
        self.location = str(self._file)

    def read(self, work: Callable[[Any], T]) -> T:
        for tries_left in (3, 2, 1, 0):
            before, options = self._stat(""), self._options()
            # Without locks, the other app may change the file under a read, so check afterwards.
            is_guarded = "readonly_shm" in options or not tries_left
            try:
                address = f"{self._file.as_uri()}?mode=ro&{options}"
                with closing(sqlite3.connect(address, uri=True, timeout=5)) as db:
                    if "vfs" in options:
                        db.execute("PRAGMA locking_mode=EXCLUSIVE")
                    result = work(db)
                if is_guarded or self._stat("") == before:
                    return result
            except sqlite3.Error as error:
                if not tries_left:
                    raise StorageError(f"Cannot read {self._file}: {error}.") from None
                time.sleep(0.05)
        raise AssertionError("the last try returns or raises")

    def sql(self, query: str) -> str:
        return query

    def saver(self, db: Any, serde: Any) -> BaseCheckpointSaver[Any]:
        return reading_saver(db, serde)

    def version(self) -> object:
        return self._stat(""), self._stat("-wal")

    def _options(self) -> str:
        """`mode=ro` alone would create or write the side files of a database in WAL mode."""
        if not self._file.is_file():
            raise StorageError(f"There is no file {self._file}.")
        if self._stat("-journal") or (self._stat("-wal") and self._stat("-shm")):
            return "readonly_shm=1"
        if self._stat("-wal"):  # copied without its -shm, so SQLite must index the WAL in memory
            return f"vfs={'win32-none' if sys.platform == 'win32' else 'unix-none'}"
        return "immutable=1"

    def _stat(self, ending: str) -> tuple[int, int] | None:
        with suppress(OSError):
            found = Path(f"{self._file}{ending}").stat()
            return found.st_size, found.st_mtime_ns
        return None


class PostgresConnection:
    writes = """
        SELECT thread_id, checkpoint_ns, checkpoint_id, channel, type, blob FROM checkpoint_writes
    """
    newest = """
        WITH newest AS (SELECT DISTINCT ON (thread_id) * FROM checkpoints
            WHERE checkpoint_ns = '' ORDER BY thread_id, checkpoint_id DESC)
        SELECT thread_id, '', checkpoint_id, '', 'json', convert_to(checkpoint::text, 'UTF8')
        FROM newest UNION ALL
        SELECT thread_id, '', checkpoint_id, channel, b.type, blob
        FROM newest JOIN checkpoint_blobs b USING (thread_id, checkpoint_ns)
        WHERE version = checkpoint -> 'channel_versions' ->> channel
    """
    sizes = """
        SELECT thread_id, '' AS channel, pg_column_size(checkpoint) AS size FROM checkpoints
        UNION ALL SELECT thread_id, channel, pg_column_size(blob) FROM checkpoint_blobs
        UNION ALL SELECT thread_id, channel, pg_column_size(blob) FROM checkpoint_writes
    """
    tables = "SELECT relname FROM pg_class WHERE pg_table_is_visible(oid)"

    def __init__(self, url: str) -> None:
        need_postgres_packages()
        self._url, self._lock = url, threading.RLock()
        self._db = self._connect()
        info = self._db.info
        self.location = f"Postgres at {info.host}:{info.port}, database {info.dbname}"

    def read(self, work: Callable[[Any], T]) -> T:
        import psycopg

        with self._lock:
            try:
                if self._db.closed:
                    self._db = self._connect()
                with self._db.transaction():  # a read-only one
                    return work(self._db)
            except psycopg.Error as error:
                cause = str(error).splitlines()[0]
                raise StorageError(f"Cannot read {self.location}: {cause}") from None

    def sql(self, query: str) -> str:
        return query.replace("?", "%s")

    def saver(self, db: Any, serde: Any) -> BaseCheckpointSaver[Any]:
        from langgraph.checkpoint.postgres import PostgresSaver

        return PostgresSaver(db, serde=serde)

    def version(self) -> object:
        query = "SELECT pg_snapshot_xmax(pg_current_snapshot())::text"  # grows with each commit
        return self.read(lambda db: db.execute(query).fetchone())

    def _connect(self) -> Any:
        from ..storage.postgres.backend import first_connection

        db = first_connection(self._url)
        db.read_only = True
        return db
