"""The default backend: checkpoints, store and catalogue in one file that only its owner reads."""

import secrets
import sqlite3
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress
from functools import partial
from pathlib import Path
from typing import Any

import aiosqlite
from langgraph.store.sqlite import SqliteStore
from sqlalchemy import QueuePool, create_engine, event, text

from ...errors import StorageError
from ..backend import Backend, namespaces_in
from ..catalogue import Catalogue
from ..error_messages import cause_of, translate_errors_of
from ..migrations import migrate
from . import data_folder
from .backups import Backups
from .checkpointer import Saver, in_one_transaction
from .compact import compact, frees_pages, rewrite
from .unused_space import raw_file

THREAD_SIZES = """
    SELECT thread_id, sum(size) FROM (
        SELECT thread_id, length(checkpoint) + length(metadata) AS size FROM checkpoints
        UNION ALL SELECT thread_id, length(value) FROM writes
    ) GROUP BY thread_id
"""


@asynccontextmanager
async def open_sqlite(home: Path) -> AsyncIterator[Backend]:
    async with AsyncExitStack() as stack:
        try:
            backend = await _open(home, stack)
        except (OSError, sqlite3.Error, StorageError) as error:
            cause = cause_of(error) or error
            raise StorageError(f"Cannot open {home / data_folder.DATABASE}. {cause}") from error
        yield backend


async def _open(home: Path, stack: AsyncExitStack) -> Backend:
    path, lock = data_folder.prepare(home), partial(data_folder.lock, home)
    file = stack.enter_context(raw_file(path))
    connect = partial(data_folder.connect, path)
    engine = create_engine("sqlite://", creator=connect, poolclass=QueuePool, max_overflow=-1)
    translate_errors_of(engine)
    stack.callback(engine.dispose)
    with lock("set-up"):
        presence = stack.enter_context(data_folder.present(home, secrets.token_hex(8)))
        with closing(connect()) as db:
            if not path.stat().st_size:
                rewrite(db)
            upgrades: list[Path] = []
            migrate(engine, lambda old: upgrades.append(Backups(home).take(f"format-{old}")))
            if upgrades and not frees_pages(db):
                with suppress(sqlite3.OperationalError):  # else the first deletion does it
                    rewrite(db)
        event.listen(engine, "before_cursor_execute", _open_search_index)
        # Each has a connection of its own, since each guards it with a lock of its own.
        connection = await stack.enter_async_context(
            aiosqlite.connect(path, timeout=data_folder.BUSY_SECONDS)
        )
        # The catalogue's commit at the end of each turn flushes these writes to the disk too.
        await connection.executescript(f"{data_folder.PRAGMAS} PRAGMA synchronous=NORMAL")
        checkpointer = Saver(connection)
        await checkpointer.setup()
        store_connection = stack.enter_context(closing(connect()))
        store_connection.isolation_level = None
        store = SqliteStore(store_connection)
        store.setup()

    catalogue = Catalogue(engine)
    return Backend(
        checkpointer,
        store,
        catalogue,
        lock=lock,
        presence=presence,
        location=str(path),
        size=lambda: int(catalogue.scalar(text(data_folder.SIZE))),
        thread_sizes=lambda: dict(catalogue.rows(text(THREAD_SIZES))),
        namespaces=partial(namespaces_in, catalogue),
        compact=partial(compact, path, file),
        in_bulk=partial(in_one_transaction, path, checkpointer),
    )


def _open_search_index(_: Any, cursor: sqlite3.Cursor, statement: str, *__: Any) -> None:
    """If FTS5 is the first to notice that a VACUUM has run, SQLite says "no such table"."""
    may_reach_it = statement.startswith("DELETE") or "said" in statement
    if may_reach_it and not cursor.connection.in_transaction:
        cursor.connection.executescript(
            "BEGIN; SELECT 1 FROM said LIMIT 1; SELECT 1 FROM said_index LIMIT 0; COMMIT"
        )
