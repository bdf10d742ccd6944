"""A thread as a tree of turns.

A turn is one attempt at one question: the checkpoints from its input to its end. Editing,
regenerating or changing the state makes a sibling of it, and the next question makes a child.
"""

import time
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from langchain_core.messages import HumanMessage
from langgraph.graph import START
from sqlalchemy import ColumnElement, Connection, bindparam, insert, select, update

from ...errors import NotFoundError
from ...storage.catalogue import NO_LIMIT, Catalogue
from ...storage.schema import steps, threads, turns
from ...text.preview import preview
from .checkpoint_row import CheckpointRow, NewCheckpoint
from .threads import ThreadRecord


@dataclass(frozen=True)
class TurnRow:
    id: int
    parent: int | None
    number: int  # 1 for a thread's first turn
    tip: str  # its last checkpoint
    question_id: str | None = None
    question: str = ""
    outcome: str = ""  # what its last step added
    metadata: dict[str, Any] = field(default_factory=dict)


_FIELDS = [turns.c[name] for name in TurnRow.__dataclass_fields__]


_CHANGING = ("number", "tip", "question_id", "question", "outcome")

# Building a statement takes longer than running it, so those of every turn are built once.
_OF_THREAD = select(*_FIELDS).where(turns.c.thread == bindparam("thread"))
_CHILDREN = _OF_THREAD.where(turns.c.parent.in_(bindparam("parents", expanding=True)))
_ROOTS = _OF_THREAD.where(turns.c.parent.is_(None))
_INSERT = insert(turns).returning(turns.c.id)
_UPDATE = update(turns).where(turns.c.id == bindparam("turn"))
_TURN_OF_TIP = select(steps.c.turn).filter_by(thread=bindparam("thread"), id=bindparam("tip"))
_WALK = select(*_FIELDS).where(turns.c.id == _TURN_OF_TIP.scalar_subquery()).cte(recursive=True)
_BRANCH = select(_WALK.union_all(select(*_FIELDS).where(turns.c.id == _WALK.c.parent))).limit(
    bindparam("most")
)


def _read(rows: Iterable[Any]) -> list[TurnRow]:
    return [replace(TurnRow(*row), metadata=row.metadata or {}) for row in rows]


def assign_turns(
    db: Connection, record: ThreadRecord, saved: Sequence[NewCheckpoint], approval_node: str | None
) -> list[CheckpointRow]:
    """Writes the turns that these checkpoints start or extend. Parents come before children."""
    placed: dict[str, CheckpointRow] = {}
    rows: dict[int, TurnRow] = {}
    for step in saved:
        checkpoint, before, parent_node = step.checkpoint, None, None
        if parent := placed.get(checkpoint.parent or ""):
            before, parent_node = rows[parent.turn], parent.node
        elif checkpoint.parent:
            old = db.execute(select(steps).filter_by(thread=record.id, id=checkpoint.parent)).one()
            [before] = _read(db.execute(select(*_FIELDS).where(turns.c.id == old.turn)))
            parent_node = old.node

        if before and checkpoint.node == "input" and parent_node != "input":
            turn = _insert(db, record, before.id, before.number + 1)
        elif before and _extends(db, record, before, checkpoint, approval_node):
            turn = before
        else:
            place = (before.parent, before.number) if before else (None, 1)
            turn = _insert(db, record, *place)
            if before and checkpoint.node != "input":  # another attempt at the same question
                turn = replace(turn, question_id=before.question_id, question=before.question)

        turn = replace(turn, tip=checkpoint.id, outcome=checkpoint.added or turn.outcome)
        asked = next((m for m in reversed(step.messages) if isinstance(m, HumanMessage)), None)
        if asked and checkpoint.next != START:
            turn = replace(turn, question_id=asked.id, question=preview(asked.text))
        is_copied_start = checkpoint.node in ("copy", "update") and turn.parent is None
        if is_copied_start and asked and step.messages[0].type == "human":
            # One checkpoint holds many turns here, and is numbered as the last of them.
            turn = replace(turn, number=sum(message.type == "human" for message in step.messages))
        rows[turn.id], placed[checkpoint.id] = turn, replace(checkpoint, turn=turn.id)
    changes = [
        {name: getattr(t, name) for name in _CHANGING} | {"turn": t.id} for t in rows.values()
    ]
    db.execute(_UPDATE, changes)
    return list(placed.values())


def _extends(
    db: Connection,
    record: ThreadRecord,
    turn: TurnRow,
    checkpoint: CheckpointRow,
    approval_node: str | None,
) -> bool:
    if checkpoint.parent != turn.tip or checkpoint.node in ("input", "update"):
        return False
    if checkpoint.node not in ("fork", approval_node):
        return True
    # Resuming a stopped turn that already has children makes a sibling instead.
    children = select(turns.c.id).where(turns.c.thread == record.id, turns.c.parent == turn.id)
    return db.scalar(children) is None


def _insert(db: Connection, record: ThreadRecord, parent: int | None, number: int) -> TurnRow:
    values = {"thread": record.id, "parent": parent, "number": number, "used_at": time.time()}
    blank = {"tip": "", "question": "", "outcome": ""}
    id_ = db.execute(_INSERT, values | blank).scalar_one()
    return TurnRow(id_, parent, number, "")


class TurnTable:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue

    def where(
        self, record: ThreadRecord, *conditions: ColumnElement[bool], limit: int | None = None
    ) -> list[TurnRow]:
        """Newest first."""
        query = select(*_FIELDS).where(turns.c.thread == record.id, *conditions)
        return _read(self._catalogue.rows(query.order_by(turns.c.id.desc()).limit(limit)))

    def branch(self, record: ThreadRecord, tip: str, limit: int | None) -> list[TurnRow]:
        """The turn of that checkpoint, then those before it."""
        values = {"thread": record.id, "tip": tip, "most": NO_LIMIT if limit is None else limit}
        return _read(self._catalogue.rows(_BRANCH, values))

    def children(self, record: ThreadRecord, parents: Collection[int | None]) -> list[TurnRow]:
        """Oldest first. The first turns are the children of None."""
        values = {"thread": record.id, "parents": [parent for parent in parents if parent]}
        queries = [_CHILDREN] + [_ROOTS] * (None in parents)
        found = [turn for query in queries for turn in _read(self._catalogue.rows(query, values))]
        return sorted(found, key=lambda turn: turn.id)

    def asking(self, record: ThreadRecord, question_id: str) -> list[TurnRow]:
        return self.where(record, turns.c.question_id == question_id)

    def get(self, record: ThreadRecord, turn: int) -> TurnRow:
        if not (found := self.where(record, turns.c.id == turn)):
            raise NotFoundError(f"The thread {record.thread_id} has no turn {turn}.")
        return found[0]

    def switch(self, record: ThreadRecord, turn: int) -> None:
        """Of the branches that pass through this turn, make the last used one current."""
        fields = (turns.c.id, turns.c.tip, turns.c.used_at)
        mine = turns.c.thread == record.id
        below = select(*fields).where(mine, turns.c.id == turn).cte(recursive=True)
        below = below.union_all(select(*fields).where(mine, turns.c.parent == below.c.id))
        with self._catalogue.begin() as db:
            last_used = below.c.used_at.desc(), below.c.id.desc()
            leaf = db.execute(select(below).order_by(*last_used)).first()
            if leaf is None or leaf.tip == record.head:
                return
            approval = db.scalar(select(turns.c.approval).where(turns.c.id == leaf.id))
            db.execute(update(turns).where(turns.c.id == leaf.id), {"used_at": time.time()})
            moved = {"head": leaf.tip, "approval": approval, "problem": None}
            moved |= {"last_model": None, "left_branch": True}
            db.execute(update(threads).where(threads.c.id == record.id), moved)

    def annotate(self, turn: int, metadata: dict[str, Any]) -> None:
        self._catalogue.write(update(turns).filter_by(id=turn), {"metadata": metadata or None})
