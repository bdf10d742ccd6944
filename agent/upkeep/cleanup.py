"""Removes threads that nobody has used for a long time. Pinned threads and memories stay."""

import time
from collections.abc import Callable
from typing import NamedTuple

from sqlalchemy import select

from ..errors import NotFoundError
from ..settings import seconds_in
from ..storage.schema import profiles, tenants, threads
from ..text.validation import clean_name
from ..threads.catalogue.threads import ThreadRecord, to_record
from ..workspace.workspace import Workspace


class Idle(NamedTuple):
    tenant: str
    user: str
    record: ThreadRecord


class Cleanup:
    """Making one removes nothing: `idle` lists what `run` would remove, oldest first."""

    def __init__(
        self, workspace: Workspace, age: str, *, tenant: str | None = None, user: str | None = None
    ) -> None:
        self._workspace = workspace
        self._is_idle = (
            threads.c.updated_at < time.time() - seconds_in(age),
            threads.c.pinned.is_not(True),
            threads.c.pending.is_(None),
        )
        whose = [
            table.c.lookup == clean_name(name, "A name").lower()
            for table, name in ((tenants, tenant), (profiles, user))
            if name is not None
        ]
        people = select(profiles.c.id, tenants.c.lookup, profiles.c.name).join(tenants)
        with workspace.backend.catalogue.connect() as db:
            names = {id_: (of, name) for id_, of, name in db.execute(people.where(*whose))}
            if whose and not names:
                raise NotFoundError("There is no such user or tenant. `users list` names them.")
            rows = db.execute(select(threads).where(*self._is_idle).order_by(threads.c.updated_at))
            self.idle = [
                Idle(*names[row.profile], to_record(row)) for row in rows if row.profile in names
            ]

    def run(self, report: Callable[[float], object] = lambda _: None) -> list[Idle]:
        """What it removed. A thread that was used or pinned since the preview stays."""
        removed: list[Idle] = []
        if self.idle:
            with self._workspace.vacuum.erasing(at_once=True):
                for done, idle in enumerate(self.idle):
                    report(done / len(self.idle))
                    if self._workspace.writer.delete(idle.record, *self._is_idle):
                        removed.append(idle)
        return removed
