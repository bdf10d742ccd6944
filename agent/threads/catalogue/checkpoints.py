"""The catalogue's rows for checkpoints: writing them after a run, and reading them."""

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage
from sqlalchemy import ColumnElement, Connection, bindparam, delete, insert, select, update

from ...approval import Approval
from ...storage.catalogue import NO_LIMIT, Catalogue
from ...storage.schema import outbox, said, steps, tags, threads, turns
from ..graph_adapter import GraphAdapter
from .checkpoint_row import CheckpointRow, NewCheckpoint
from .threads import VISIBLE, ThreadRecord
from .turns import assign_turns

_FIELDS = [field for field in steps.c if field.name != "thread"]
_MINE = select(*_FIELDS).where(steps.c.thread == bindparam("thread"))
_WALK = _MINE.where(steps.c.id == bindparam("tip")).cte(recursive=True)
# The walk yields rows one by one, so the limit ends it.
_BRANCH = select(_WALK.union_all(_MINE.where(steps.c.id == _WALK.c.parent))).limit(
    bindparam("most")
)


@dataclass
class CheckpointTable:
    _catalogue: Catalogue
    _graph: GraphAdapter

    def get(self, record: ThreadRecord, checkpoint_id: str) -> CheckpointRow | None:
        return next(iter(self.where(record, steps.c.id == checkpoint_id)), None)

    def is_being_removed(self, record: ThreadRecord, checkpoint_id: str) -> bool:
        stays = (threads.c.pending.is_(None) | (threads.c.pending == "run"),)
        this = (steps.c.thread == record.id, steps.c.id == checkpoint_id)
        return self._catalogue.scalar(select(steps.c.id).join(threads).where(*this, *stays)) is None

    def where(
        self, record: ThreadRecord, *conditions: ColumnElement[bool], limit: int | None = None
    ) -> list[CheckpointRow]:
        """From all branches, newest first. They are not sorted by id, which comes from a clock."""
        order = (steps.c.turn.desc(), steps.c.step.desc())
        query = select(*_FIELDS).where(steps.c.thread == record.id, *conditions).order_by(*order)
        return [CheckpointRow(*row) for row in self._catalogue.rows(query.limit(limit))]

    def branch(self, record: ThreadRecord, tip: str, limit: int | None) -> list[CheckpointRow]:
        """From `tip` back through its ancestors. LangGraph's own history mixes all branches."""
        values = {"thread": record.id, "tip": tip, "most": NO_LIMIT if limit is None else limit}
        return [CheckpointRow(*row) for row in self._catalogue.rows(_BRANCH, values)]

    def set_tags(self, record: ThreadRecord, checkpoint: str, names: Collection[str]) -> None:
        this = {"thread": record.id, "checkpoint": checkpoint}
        with self._catalogue.begin() as db:
            db.execute(delete(tags).filter_by(**this))
            for tag in names:
                db.execute(insert(tags), this | {"tag": tag})

    def record(
        self,
        record: ThreadRecord,
        saved: Sequence[NewCheckpoint],
        *,
        problem: str | None = None,
        approval: Approval | None = None,
        metadata: dict[str, Any] | None = None,
        sent: HumanMessage | None = None,
        copied: bool = False,
    ) -> None:
        """One transaction, so the catalogue has all of a run or none of it."""
        waiting = approval.model_dump() if approval else None
        ended = {"pending": None, "problem": problem, "approval": waiting}
        with self._catalogue.begin() as db:
            # A hidden thread is still being copied in, or is being deleted. It stays hidden.
            db.execute(update(threads).where(threads.c.id == record.id, VISIBLE), ended)
            if not copied:
                _leave_outbox(db, record, [sent, *(m for step in saved for m in step.added)])
                saved = _unrecorded(db, record, saved)
            if saved:
                placed = assign_turns(db, record, saved, self._graph.schema.approval_node)
                rows = [{**vars(step), "thread": record.id} for step in placed]
                db.execute(insert(steps), rows)
                db.execute(update(threads).filter_by(id=record.id), {"head": rows[-1]["id"]})
                turn = {"approval": waiting, "used_at": time.time()}
                turn |= {"metadata": metadata} if metadata else {}
                db.execute(update(turns).where(turns.c.id == rows[-1]["turn"]), turn)
                new = _index_words(db, record, saved)
                if not copied:
                    self._graph.after_run(db, record, saved, new)


def _leave_outbox(
    db: Connection, record: ThreadRecord, messages: Sequence[BaseMessage | None]
) -> None:
    ids = {message.id for message in messages if isinstance(message, HumanMessage)}
    db.execute(delete(outbox).where(outbox.c.thread == record.id, outbox.c.message_id.in_(ids)))


def _unrecorded(
    db: Connection, record: ThreadRecord, saved: Sequence[NewCheckpoint]
) -> list[NewCheckpoint]:
    """If a restart of Postgres cost us the thread's lock, another process may have been first."""
    these = steps.c.id.in_([step.checkpoint.id for step in saved])
    known = set(db.scalars(select(steps.c.id).where(steps.c.thread == record.id, these)))
    return [step for step in saved if step.checkpoint.id not in known]


def _index_words(db: Connection, record: ThreadRecord, saved: Sequence[NewCheckpoint]) -> set[str]:
    """Returns the ids of the messages that this thread did not have before."""
    rows: dict[str, dict[str, Any]] = {}
    for step in saved:
        for message in step.added:
            if isinstance(message, HumanMessage | AIMessage) and message.text:
                # An edited message keeps its id, and both wordings can be searched for.
                is_edit = step.checkpoint.node == "update"
                id_ = f"{message.id} {step.checkpoint.id}" if is_edit else message.id or ""
                rows.setdefault(id_, {"thread": record.id, "message_id": id_, "text": message.text})
    # A turn that is resumed from its very start adds its question a second time.
    ids, heard = [*rows], select(said.c.message_id).where(said.c.thread == record.id)
    for start in range(0, len(ids), 1000):
        for known in db.scalars(heard.where(said.c.message_id.in_(ids[start : start + 1000]))):
            del rows[known]
    if rows:
        db.execute(insert(said), list(rows.values()))
    return set(rows)
