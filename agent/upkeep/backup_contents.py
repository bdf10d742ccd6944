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

Erased = User | ThreadRecord | Memory


def backups_holding(settings: Settings, erased: Sequence[Erased]) -> list[Path]:
    def holds(file: Path) -> bool:
        try:
            with closing(read_only(file)) as db:
                return any(db.execute(*_query(each)).fetchone() for each in erased)
        except sqlite3.Error:
            return True  # a damaged file still has words in it

    return [*filter(holds, Backups(settings.home).list())]


def about_backups(settings: Settings, files: Sequence[Path]) -> str:
    if settings.storage == "postgres":
        return "Postgres' own backups and WAL archives may still hold it."
    if not files:
        return "No backup in the data folder holds it."
    names = ", ".join(file.name for file in files)
    return f"Still in {files[0].parent} until these are removed: {names}."


def _query(erased: Erased) -> tuple[str, list[str]]:
    if isinstance(erased, ThreadRecord):
        return "SELECT 1 FROM checkpoints WHERE thread_id = ?", [erased.key]
    if isinstance(erased, Memory):
        query = "SELECT 1 FROM memory_versions WHERE owner = ? AND id = ? AND value IS NOT NULL"
        return query, [dotted(erased.owner), erased.id]
    query = "SELECT 1 FROM profiles p JOIN tenants t ON t.id = tenant"
    names = [erased.tenant.lower(), erased.name.lower()]
    return f"{query} WHERE t.lookup = ? AND p.lookup = ?", names
