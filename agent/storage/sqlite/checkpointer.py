"""LangGraph's SQLite checkpointer, with two small changes. The unchanged one can read its data."""

import asyncio
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import aiosqlite
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver

from ..backend import strict_serializer
from .data_folder import connect

FIRST_VERSION = 1_000_000  # versions are compared as text, so all must have as many digits


class Saver(AsyncSqliteSaver):
    short_versions = True

    def __init__(self, connection: aiosqlite.Connection) -> None:
        super().__init__(connection, serde=strict_serializer())
        self.lock = _RollingBack(connection)

    def get_next_version(self, current: str | None, channel: None) -> str:
        """The usual ones have 52 characters, and would be a third of every checkpoint."""
        if not self.short_versions:
            return super().get_next_version(current, channel)
        number = int(str(current or 0).partition(".")[0])
        return str(max(number + 1, FIRST_VERSION))


class _RollingBack(asyncio.Lock):
    """The saver leaves a failed write's transaction open, and could then never write again."""

    def __init__(self, connection: aiosqlite.Connection) -> None:
        super().__init__()
        self._connection = connection

    async def __aexit__(self, *_: Any) -> None:
        try:
            if self._connection.in_transaction:
                await self._connection.rollback()
        finally:
            self.release()


@contextmanager
def in_one_transaction(path: Path, like: Saver) -> Iterator[SqliteSaver]:
    """LangGraph's synchronous saver, which otherwise commits twice for each checkpoint."""
    with closing(connect(path, _Uncommitting)) as connection:
        connection.executescript("PRAGMA synchronous=NORMAL; BEGIN IMMEDIATE")
        saver: Any = SqliteSaver(connection, serde=like.serde)
        saver.is_setup, saver.get_next_version = True, like.get_next_version
        yield saver
        connection.execute("COMMIT")


class _Uncommitting(sqlite3.Connection):
    def commit(self) -> None:
        pass
