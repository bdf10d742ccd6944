"""The list of threads. LangGraph has none: it could only scan every checkpoint."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import Connection, Engine, Row, delete, insert, select, update
from sqlalchemy.exc import IntegrityError

from ..approval import Approval
from ..options import ThreadOptions
from ..profiles import Profile
from ..storage.schema import parts, profiles, thread_parts, threads, turns
from .checkpoint import Checkpoint

Pending = Literal["run", "delete"]


@dataclass(frozen=True)
class ThreadRecord:
    id: int
    profile: int
    thread_id: str
    key: str
    title: str
    options: ThreadOptions
    head: str | None
    problem: str | None
    approval: Approval | None
    metadata: dict[str, Any]
    last_model: str | None
    left_branch: bool | None
    pending: Pending | None
    created_at: float
    updated_at: float


def to_record(row: Row[Any]) -> ThreadRecord:
    fields: dict[str, Any] = row._asdict() | {
        "options": ThreadOptions(**row.options),
        "approval": Approval(**row.approval) if row.approval else None,
        "metadata": row.metadata or {},
    }
    return ThreadRecord(**fields)


VISIBLE = threads.c.pending.is_distinct_from("delete")


class Catalogue:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    def find(self, profile: Profile, thread_id: str) -> ThreadRecord | None:
        mine = (threads.c.profile == profile.id, threads.c.thread_id == thread_id, VISIBLE)
        return next(iter(self._select(*mine)), None)

    def reload(self, record: ThreadRecord) -> ThreadRecord | None:
        return next(iter(self._select(threads.c.id == record.id)), None)

    def recent(self, profile: Profile, limit: int | None) -> list[ThreadRecord]:
        return self._select(threads.c.profile == profile.id, VISIBLE, limit=limit)

    def unsettled(self) -> list[ThreadRecord]:
        return self._select(threads.c.pending.in_(["run", "delete"]))

    def create(
        self, profile: Profile, thread_id: str, options: ThreadOptions, title: str
    ) -> ThreadRecord | None:
        """None if that thread_id is taken."""
        now = time.time()
        row = {
            "profile": profile.id,
            "thread_id": thread_id,
            "key": profile.scope.thread_key(thread_id),
            "title": title,
            "options": options.model_dump(exclude_defaults=True),
            "created_at": now,
            "updated_at": now,
        }
        try:
            with self.engine.begin() as db:
                return to_record(db.execute(insert(threads).returning(threads), row).one())
        except IntegrityError:
            return None

    def change(self, record: ThreadRecord, **values: Any) -> None:
        with self.engine.begin() as db:
            db.execute(update(threads).where(threads.c.id == record.id), values)

    def begin_run(
        self,
        record: ThreadRecord,
        texts: Mapping[str, str],
        base: Checkpoint | None = None,
        **values: Any,
    ) -> None:
        """Say that checkpoints are about to be written, so that a crash will be noticed."""
        now = time.time()
        this = threads.c.id == record.id
        with self.engine.begin() as db:
            started = {"pending": "run", "problem": None, "approval": None, "updated_at": now}
            db.execute(update(threads).where(this, VISIBLE), started | values)
            db.execute(update(profiles).where(profiles.c.id == record.profile), {"active_at": now})
            _keep_parts(db, record, texts)
            if base and base.next == "approve":  # whatever waited there is now dealt with
                waited = (turns.c.id == base.turn, turns.c.tip == base.id)
                db.execute(update(turns).where(*waited), {"approval": None})

    def parts(self, record: ThreadRecord) -> dict[str, str]:
        query = select(parts).join(thread_parts, thread_parts.c.hash == parts.c.hash)
        with self.engine.connect() as db:
            rows = db.execute(query.where(thread_parts.c.thread == record.id))
            return {row.hash: row.text for row in rows}

    def remove(self, record: ThreadRecord) -> None:
        with self.engine.begin() as db:
            db.execute(delete(threads).where(threads.c.id == record.id))
            in_use = select(thread_parts).where(thread_parts.c.hash == parts.c.hash).exists()
            db.execute(delete(parts).where(~in_use))

    def _select(self, *conditions: Any, limit: int | None = None) -> list[ThreadRecord]:
        query = select(threads).where(*conditions).order_by(threads.c.updated_at.desc())
        with self.engine.connect() as db:
            return [to_record(row) for row in db.execute(query.limit(limit))]


def _keep_parts(db: Connection, record: ThreadRecord, texts: Mapping[str, str]) -> None:
    linked = db.scalars(select(thread_parts.c.hash).where(thread_parts.c.thread == record.id))
    for hash_ in texts.keys() - set(linked):
        if not db.scalar(select(parts.c.hash).where(parts.c.hash == hash_)):
            db.execute(insert(parts), {"hash": hash_, "text": texts[hash_]})
        db.execute(insert(thread_parts), {"thread": record.id, "hash": hash_})
