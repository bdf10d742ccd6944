"""How much each user and thread takes. It measures every checkpoint, so only ask when needed."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sqlalchemy import Select, Text, cast, func, select

from ..accounts.keys import Scope
from ..memory.version_history import dotted
from ..storage.schema import memory_versions, profiles, said, steps, store_writes, tenants, threads
from ..stored_data import StoredData
from ..threads.catalogue.threads import VISIBLE, ThreadRecord, to_record


class ThreadUsage(NamedTuple):
    record: ThreadRecord
    checkpoints: int
    size: int  # bytes in its checkpoints and in the words kept for search


@dataclass(frozen=True)
class UserUsage:
    tenant: str
    name: str
    memories: int
    memory_size: int  # of all versions
    threads: list[ThreadUsage] = field(default_factory=list)  # largest first

    @property
    def checkpoints(self) -> int:
        return sum(thread.checkpoints for thread in self.threads)

    @property
    def size(self) -> int:
        return self.memory_size + sum(thread.size for thread in self.threads)


def usage(workspace: StoredData) -> list[UserUsage]:
    """Largest first."""
    sizes, version = workspace.backend.thread_sizes(), memory_versions.c
    with workspace.backend.catalogue.connect() as db:

        def per(key: Any, total: Any, *conditions: Any) -> Counter[Any]:
            query: Select[Any, Any] = select(key, total).where(*conditions).group_by(key)
            return Counter({key: int(total or 0) for key, total in db.execute(query)})

        counts = per(steps.c.thread, func.count())
        words = per(said.c.thread, func.sum(func.length(said.c.text)))
        live = per(version.owner, func.count(), version.status == "live")
        stored = per(version.owner, func.sum(func.length(cast(version.value, Text))))
        is_item = store_writes.c.is_newest & store_writes.c.value.is_not(None)
        items = per(store_writes.c.profile, func.count(), is_item)
        users = {}
        people = select(profiles, tenants.c.lookup.label("of"), tenants.c.label.label("of_label"))
        for row in db.execute(people.join_from(profiles, tenants)):
            owner = dotted(Scope(row.of_label, row.label).namespace)
            users[row.id] = UserUsage(row.of, row.name, live[owner] + items[row.id], stored[owner])
        for record in map(to_record, db.execute(select(threads).where(VISIBLE))):
            if user := users.get(record.profile):
                size = sizes.get(record.key, 0) + words[record.id]
                user.threads.append(ThreadUsage(record, counts[record.id], size))
    for user in users.values():
        user.threads.sort(key=lambda thread: -thread.size)
    return sorted(users.values(), key=lambda user: -user.size)


def size_warning(workspace: StoredData) -> str | None:
    size, limit = workspace.backend.size(), workspace.settings.size_warning_mb * 1e6
    where = "of this computer's memory" if workspace.settings.storage == "memory" else "on disk"
    if size <= limit:
        return None
    return f"The data takes {in_units(size)} {where}, past the warning at {in_units(limit)}."


def in_units(size: float) -> str:
    if size >= 1e9:
        return f"{size / 1e9:,.1f} GB"
    return f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{size / 1e3:,.0f} kB"
