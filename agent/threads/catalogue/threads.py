"""The list of threads. LangGraph has none: it could only scan every checkpoint."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

from sqlalchemy import (
    ColumnElement,
    Connection,
    Row,
    bindparam,
    delete,
    func,
    insert,
    select,
    update,
)
from sqlalchemy.exc import IntegrityError

from ...accounts.profiles import Profile
from ...approval import Approval
from ...storage.catalogue import Catalogue
from ...storage.schema import (
    HELD,
    IS_MARKED,
    call_parts,
    calls,
    outbox,
    parts,
    profiles,
    said,
    steps,
    tags,
    thread_parts,
    threads,
    turns,
    unlearned,
)
from ...text.preview import preview
from ...thread_options import ThreadOptions
from .checkpoint_row import CheckpointRow
from .id_internals import keep_ids_above

Pending = Literal["run", "clear", "delete"]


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
    pinned: bool
    has_outbox: bool = False  # messages that were sent, and are in no checkpoint yet


def to_record(row: Row[Any]) -> ThreadRecord:
    fields: dict[str, Any] = row._asdict() | {
        "options": ThreadOptions(**row.options),
        "approval": Approval(**row.approval) if row.approval else None,
        "metadata": row.metadata or {},
        "pinned": bool(row.pinned),
    }
    return ThreadRecord(**fields)


VISIBLE = threads.c.pending.is_distinct_from("delete")
_IS_HELD = outbox.c.sender.startswith(HELD)
_HAS_OUTBOX = select(outbox.c.id).where(outbox.c.thread == threads.c.id, ~_IS_HELD).exists()
_RECORDS = select(threads, _HAS_OUTBOX.label("has_outbox")).order_by(threads.c.updated_at.desc())

# These are asked for every open tab, so they are built once and read little.
_FIND = _RECORDS.where(
    threads.c.profile == bindparam("profile"), threads.c.thread_id == bindparam("name"), VISIBLE
)
_MINE = select(threads.c.id, threads.c.title, threads.c.pinned, threads.c.approval.is_(None)).where(
    threads.c.profile == bindparam("profile")
)
_NEWEST = _MINE.order_by(threads.c.updated_at.desc()).limit(1).subquery()
_OUTLINE = select(_NEWEST).union_all(_MINE.where(IS_MARKED))


class ThreadTable:
    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue

    def find(self, profile: Profile, thread_id: str) -> ThreadRecord | None:
        row = self.catalogue.first(_FIND, {"profile": profile.id, "name": thread_id})
        return to_record(row) if row else None

    def reload(self, record: ThreadRecord) -> ThreadRecord | None:
        return next(iter(self._select(threads.c.id == record.id)), None)

    def recent(self, profile: Profile, limit: int | None) -> list[ThreadRecord]:
        return self._select(threads.c.profile == profile.id, VISIBLE, limit=limit)

    def marked(self, profile: Profile, limit: int | None) -> list[ThreadRecord]:
        return self._select(threads.c.profile == profile.id, IS_MARKED, VISIBLE, limit=limit)

    def outline(self, profile: Profile) -> set[tuple[Any, ...]]:
        """A summary of the sidebar: the newest thread, and those that are pinned or waiting."""
        return {*map(tuple, self.catalogue.rows(_OUTLINE, {"profile": profile.id}))}

    def all_of(self, profile: Profile) -> list[ThreadRecord]:
        """Hidden ones too."""
        return self._select(threads.c.profile == profile.id)

    def unsettled(self) -> list[ThreadRecord]:
        return self._select(threads.c.pending.in_(get_args(Pending)))

    def create(
        self,
        profile: Profile,
        thread_id: str,
        options: ThreadOptions,
        title: str,
        *,
        hidden: bool = False,
    ) -> ThreadRecord | None:
        """None if that thread_id is taken."""
        now = time.time()
        row = {
            "profile": profile.id,
            "thread_id": thread_id,
            "key": profile.scope.thread_key(thread_id),
            "title": title,
            "options": options.model_dump(exclude_defaults=True),
            "pending": "delete" if hidden else None,
            "created_at": now,
            "updated_at": now,
        }
        try:
            with self.catalogue.begin() as db:
                return to_record(db.execute(insert(threads).returning(threads), row).one())
        except IntegrityError:
            return None

    def change(self, record: ThreadRecord, **values: Any) -> None:
        """Has no effect on a thread that is being deleted."""
        self.catalogue.write(update(threads).where(threads.c.id == record.id, VISIBLE), values)

    def reveal(self, record: ThreadRecord, **values: Any) -> None:
        """The last step of copying a thread in."""
        self.catalogue.write(update(threads).filter_by(id=record.id), values | {"pending": None})

    def begin_run(
        self,
        record: ThreadRecord,
        texts: Mapping[str, str],
        base: CheckpointRow | None = None,
        **values: Any,
    ) -> None:
        """Say that checkpoints are about to be written, so that a crash will be noticed."""
        now = time.time()
        this = threads.c.id == record.id
        with self.catalogue.begin() as db:
            started = {"pending": "run", "problem": None, "approval": None, "updated_at": now}
            db.execute(update(threads).where(this, VISIBLE), started | values)
            db.execute(update(profiles).where(profiles.c.id == record.profile), {"active_at": now})
            _keep_parts(db, record, texts)
            if newest := db.scalar(select(func.max(steps.c.id)).where(steps.c.thread == record.id)):
                keep_ids_above(newest)
            if base and base.next:  # an approval that waited there is now dealt with
                waited = (turns.c.id == base.turn, turns.c.tip == base.id)
                db.execute(update(turns).where(*waited), {"approval": None})

    def parts(self, record: ThreadRecord) -> dict[str, str]:
        query = select(parts).join(thread_parts, thread_parts.c.hash == parts.c.hash)
        rows = self.catalogue.rows(query.where(thread_parts.c.thread == record.id))
        return {row.hash: row.text for row in rows}

    def remove(self, record: ThreadRecord) -> None:
        with self.catalogue.begin() as db:
            db.execute(delete(threads).where(threads.c.id == record.id))
            _drop_unused_parts(db)

    def typed_title(self, record: ThreadRecord) -> str:
        """Empty if the title is only the start of the first message."""
        first = select(said.c.text).where(said.c.thread == record.id).order_by(said.c.id).limit(1)
        return "" if preview(self.catalogue.scalar(first) or "") == record.title else record.title

    def empty(self, record: ThreadRecord) -> None:
        """Removes the rows of all messages. A title that was taken from one is removed too."""
        title = self.typed_title(record)
        said_here = ("head", "problem", "approval", "last_model", "left_branch", "pending")
        with self.catalogue.begin() as db:
            for table in (steps, turns, tags, said, unlearned, thread_parts, calls, call_parts):
                db.execute(delete(table).where(table.c.thread == record.id))
            db.execute(delete(outbox).where(outbox.c.thread == record.id, _IS_HELD))
            blank = dict.fromkeys(said_here) | {"title": title, "updated_at": time.time()}
            db.execute(update(threads).where(threads.c.id == record.id, VISIBLE), blank)
            _drop_unused_parts(db)

    def hide(self, record: ThreadRecord, *conditions: ColumnElement[bool]) -> bool:
        """The first step of deleting. False if the thread no longer meets the conditions."""
        this = update(threads).where(threads.c.id == record.id, *conditions)
        return self.catalogue.write(this.values(pending="delete")) > 0

    def _select(self, *conditions: Any, limit: int | None = None) -> list[ThreadRecord]:
        return [*map(to_record, self.catalogue.rows(_RECORDS.where(*conditions).limit(limit)))]


def _drop_unused_parts(db: Connection) -> None:
    in_use = select(thread_parts).where(thread_parts.c.hash == parts.c.hash).exists()
    db.execute(delete(parts).where(~in_use))


def _keep_parts(db: Connection, record: ThreadRecord, texts: Mapping[str, str]) -> None:
    linked = db.scalars(select(thread_parts.c.hash).where(thread_parts.c.thread == record.id))
    for hash_ in texts.keys() - set(linked):
        if not db.scalar(select(parts.c.hash).where(parts.c.hash == hash_)):
            db.execute(insert(parts), {"hash": hash_, "text": texts[hash_]})
        db.execute(insert(thread_parts), {"thread": record.id, "hash": hash_})
