"""Connections to another app's database that cannot change it."""

import shutil
import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol, TypeVar

from langgraph.checkpoint.base import BaseCheckpointSaver

from ..errors import StorageError
from ..storage.open_backend import need_postgres_packages
from ..threads.langgraph_internals import reading_saver

T = TypeVar("T")
TRIES = 8
UNLOCKED = "&immutable=1"
# For a column that older savers and ShallowPostgresSaver lack: its table, with the column added.
SHIMS = {
    ("checkpoint_writes", "task_path"): "SELECT *, '' AS task_path FROM checkpoint_writes",
    ("checkpoints", "checkpoint_id"): """
        SELECT *, checkpoint ->> 'id' AS checkpoint_id, NULL AS parent_checkpoint_id
        FROM checkpoints
    """,
    ("checkpoint_blobs", "version"): """
        SELECT b.*, checkpoint -> 'channel_versions' ->> channel AS version
        FROM checkpoint_blobs b JOIN checkpoints USING (thread_id, checkpoint_ns)
    """,
}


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
        SELECT thread_id, '' AS channel, length(checkpoint) + length(metadata) AS size
        FROM checkpoints
        UNION ALL SELECT thread_id, channel, length(value) FROM writes
    """
    tables = "SELECT name FROM sqlite_master"

    def __init__(self, target: str) -> None:
        self._file = Path(target).expanduser().resolve()
        self.location, self._copying = str(self._file), threading.Lock()
        self._copy: tuple[object, TemporaryDirectory[str]] | None = None

    def read(self, work: Callable[[Any], T]) -> T:
        for _ in range(TRIES):
            before, problem = self._stat(""), "it keeps changing"
            try:
                address = self._address()
                with closing(sqlite3.connect(address, uri=True, timeout=5)) as db:
                    result = work(db)
                # Without locks, the other app may have changed the file under this read.
                if not address.endswith(UNLOCKED) or self._stat("") == before:
                    return result
            except sqlite3.Error as error:
                problem = str(error)
                time.sleep(0.03)
        raise StorageError(f"Cannot read {self._file}: {problem}.")

    def sql(self, query: str) -> str:
        return query

    def saver(self, db: Any, serde: Any) -> BaseCheckpointSaver[Any]:
        return reading_saver(db, serde)

    def version(self) -> object:
        return self._stat(""), self._stat("-wal")

    def _address(self) -> str:
        """`mode=ro` alone would create or write the side files of a database in WAL mode."""
        if not self._file.is_file():
            raise StorageError(f"There is no file {self._file}.")
        address, wal = f"{self._file.as_uri()}?mode=ro", self._stat("-wal")
        if wal is None:
            return address + UNLOCKED if _is_in_wal_mode(address) else address
        if self._stat("-shm"):
            return f"{address}&readonly_shm=1"
        return self._private_copy().as_uri() if wal[0] else address + UNLOCKED

    def _private_copy(self) -> Path:
        """A WAL without its -shm, as in a copied folder, cannot be read without writing."""
        with self._copying:
            if self._copy is None or self._copy[0] != self.version():
                version, folder = self.version(), TemporaryDirectory()
                try:
                    for ending in ("", "-wal"):
                        shutil.copyfile(f"{self._file}{ending}", f"{folder.name}/copy{ending}")
                except OSError as error:
                    raise sqlite3.OperationalError(error.strerror) from None
                self._copy = version, folder
            return Path(self._copy[1].name, "copy")

    def _stat(self, ending: str) -> tuple[int, int] | None:
        with suppress(OSError):
            found = Path(f"{self._file}{ending}").stat()
            return found.st_size, found.st_mtime_ns
        return None


def _is_in_wal_mode(address: str) -> bool:
    """Without locks SQLite refuses such a file, and touches nothing. Reading its header ourselves
    would drop any lock that this process holds on it."""
    with closing(sqlite3.connect(f"{address}&nolock=1", uri=True)) as db:
        try:
            db.execute("PRAGMA schema_version")
        except sqlite3.Error as error:
            return error.sqlite_errorcode == sqlite3.SQLITE_CANTOPEN
    return False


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
        SELECT thread_id, '' AS channel,
            pg_column_size(checkpoint) + pg_column_size(metadata) AS size FROM checkpoints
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
        with db.transaction():
            query = "SELECT attname FROM pg_attribute WHERE attrelid = to_regclass(%s)"
            columns = {table: db.execute(query, [table]).fetchall() for table, _ in SHIMS}
        shims = ", ".join(
            f"{table} AS NOT MATERIALIZED ({shim})"
            for (table, column), shim in SHIMS.items()
            if columns[table] and (column,) not in columns[table]
        )

        class Shimmed(db.cursor_factory):  # type: ignore[name-defined, misc]
            def execute(self, query: str, *values: Any, **options: Any) -> Any:
                query = f"WITH {shims} SELECT * FROM ({query}) AS shimmed" if shims else query
                return super().execute(query, *values, **options)

        db.cursor_factory = Shimmed
        return db
