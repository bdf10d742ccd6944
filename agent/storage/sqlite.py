"""The default backend: checkpoints, store and catalogue in one file that only its owner reads."""

import sqlite3
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, closing
from functools import partial
from hashlib import sha256
from pathlib import Path

import aiosqlite
from filelock import FileLock
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.store.sqlite import SqliteStore
from sqlalchemy import QueuePool, create_engine
from sqlalchemy.exc import DBAPIError

from ..errors import StorageError
from .backend import Backend, strict_serializer
from .migrations import migrate

FILE_NAME = "threadglass.db"
BUSY_SECONDS = 20


@asynccontextmanager
async def open_sqlite(home: Path) -> AsyncIterator[Backend]:
    async with AsyncExitStack() as stack:
        try:
            backend = await _open(home, stack)
        except (OSError, sqlite3.Error, DBAPIError) as error:
            cause = getattr(error, "orig", error)
            raise StorageError(f"Cannot open {home / FILE_NAME}: {cause}.") from error
        yield backend


async def _open(home: Path, stack: AsyncExitStack) -> Backend:
    path = _create_privately(home)

    def lock(name: str) -> FileLock:
        file = home / "locks" / sha256(name.encode()).hexdigest()[:32]
        return FileLock(file, thread_local=False, mode=0o600, poll_interval=0.005)

    catalogue = create_engine(
        "sqlite://", creator=partial(_connect, path), poolclass=QueuePool, max_overflow=-1
    )
    stack.callback(catalogue.dispose)
    with lock("set-up"):
        migrate(catalogue)
        # Each has a connection of its own, since each guards it with a lock of its own.
        connection = await stack.enter_async_context(aiosqlite.connect(path, timeout=BUSY_SECONDS))
        # The catalogue's commit at the end of each turn flushes these writes to the disk too.
        await connection.executescript("PRAGMA synchronous=NORMAL; PRAGMA secure_delete=ON;")
        checkpointer = AsyncSqliteSaver(connection, serde=strict_serializer())
        await checkpointer.setup()
        store_connection = stack.enter_context(closing(_connect(path)))
        store_connection.isolation_level = None
        store = SqliteStore(store_connection)
        store.setup()
    return Backend(checkpointer, store, catalogue, lock, str(path))


def _create_privately(home: Path) -> Path:
    path = home / FILE_NAME
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    (home / "locks").mkdir(mode=0o700, exist_ok=True)
    if not path.exists():
        path.touch(mode=0o600)  # SQLite gives its side files the same mode
    return path


def _connect(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=BUSY_SECONDS, check_same_thread=False)
    connection.executescript("PRAGMA foreign_keys=ON; PRAGMA secure_delete=ON;")
    return connection
