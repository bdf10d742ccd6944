"""Which of the app's own backups still hold what was erased. Backups are never rewritten."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from ..memory.memory import Memory
from ..memory.version_history import dotted
from ..settings import Settings
from ..storage.sqlite.backups import Backups, read_only
from ..threads.catalogue.threads import ThreadRecord
from ..workspace.user import User


def backups_with_user(settings: Settings, user: User) -> list[Path]:
    query = (
        "SELECT 1 FROM profiles JOIN tenants ON tenants.id = tenant "
        "WHERE tenants.lookup = ? AND profiles.lookup = ?"
    )
    return _holding(settings, query, [(user.tenant.lower(), user.name.lower())])


def backups_with_threads(settings: Settings, records: Sequence[ThreadRecord]) -> list[Path]:
    query = "SELECT 1 FROM checkpoints WHERE thread_id = ?"
    return _holding(settings, query, [(record.key,) for record in records])


def backups_with_memories(settings: Settings, memories: Sequence[Memory]) -> list[Path]:
    query = "SELECT 1 FROM memory_versions WHERE owner = ? AND id = ? AND value IS NOT NULL"
    return _holding(settings, query, [(dotted(memory.owner), memory.id) for memory in memories])


def about_backups(settings: Settings, files: Sequence[Path]) -> str:
    if settings.storage == "postgres":
        return "Postgres' own backups and WAL archives may still hold it."
    if not files:
        return "No backup in the data folder holds it."
    names = ", ".join(file.name for file in files)
    return f"Still in {files[0].parent} until these are removed: {names}."


def _holding(settings: Settings, query: str, wanted: Sequence[Sequence[str]]) -> list[Path]:
    def holds(file: Path) -> bool:
        try:
            with closing(read_only(file)) as db:
                return any(db.execute(query, values).fetchone() for values in wanted)
        except sqlite3.Error:
            return True  # a damaged file still has words in it

    return [*filter(holds, Backups(settings.home).list())]
