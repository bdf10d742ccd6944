"""The catalogue's rows for checkpoints: writing them after a run, and reading them."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage
from sqlalchemy import ColumnElement, Engine, insert, select, update

from ..storage.schema import profiles, said, steps, threads, unlearned
from .catalogue import VISIBLE, ThreadRecord
from .checkpoint import Checkpoint, describe_added

_FIELDS = [field for field in steps.c if field.name != "thread"]


class Trail:
    """Collects the checkpoints of one run, oldest first, with the messages that each added."""

    def __init__(self, base: Checkpoint | None, messages: Sequence[BaseMessage]) -> None:
        self.checkpoints: list[Checkpoint] = []
        self.added: list[BaseMessage] = []
        self.messages = list(messages)
        self._last = base

    def follow(
        self,
        checkpoint_id: str,
        metadata: Mapping[str, Any],
        next_nodes: Sequence[str],
        messages: Sequence[BaseMessage],
        created_at: float | None = None,
    ) -> None:
        last = self._last
        if last and last.id == checkpoint_id:
            return
        before = {message.id: message for message in self.messages}
        added = [m for m in messages if (old := before.get(m.id)) is not m and old != m]
        ran = last.next if last and metadata["source"] == "loop" else None
        self._last = Checkpoint(
            id=checkpoint_id,
            parent=last.id if last else None,
            step=int(metadata["step"]),
            node=ran or str(metadata["source"]),
            next=next(iter(next_nodes), None),
            added=describe_added(added),
            message_count=len(messages),
            created_at=created_at or time.time(),
        )
        self.checkpoints.append(self._last)
        self.added += added
        self.messages = list(messages)


class Timeline:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def get(self, record: ThreadRecord, checkpoint_id: str) -> Checkpoint | None:
        return next(iter(self._select(record, steps.c.id == checkpoint_id)), None)

    def branch(self, record: ThreadRecord, tip: str, limit: int | None) -> list[Checkpoint]:
        """From `tip` back through its ancestors. LangGraph's own history mixes all branches."""
        mine = steps.c.thread == record.id
        walk = select(*_FIELDS).where(mine, steps.c.id == tip).cte(recursive=True)
        walk = walk.union_all(select(*_FIELDS).where(mine, steps.c.id == walk.c.parent))
        with self._engine.connect() as db:
            # The walk yields rows one by one, so the limit ends it.
            return [Checkpoint(*row) for row in db.execute(select(walk).limit(limit))]

    def record(
        self, record: ThreadRecord, trail: Trail, problem: str | None, *, learn: bool = True
    ) -> None:
        """One transaction, so the catalogue has all of a run or none of it."""
        spoken = [m for m in trail.added if isinstance(m, HumanMessage | AIMessage) and m.text]
        ended: dict[str, str | None] = {"pending": None, "problem": problem}
        with self._engine.begin() as db:
            if trail.checkpoints:
                ended["head"] = trail.checkpoints[-1].id
                db.execute(
                    insert(steps), [{**vars(c), "thread": record.id} for c in trail.checkpoints]
                )
            db.execute(update(threads).where(threads.c.id == record.id, VISIBLE), ended)
            known = select(said.c.message_id).where(
                said.c.thread == record.id, said.c.message_id.in_([m.id for m in spoken[-100:]])
            )
            old = set(db.scalars(known))
            spoken = [message for message in spoken if message.id not in old]
            if spoken:
                rows = [{"thread": record.id, "message_id": m.id, "text": m.text} for m in spoken]
                db.execute(insert(said), rows)
            # A question is new only once, so it is learned from only once.
            questions = [m for m in spoken if learn and m.response_metadata.get("memory")]
            mode = select(profiles.c.learning).where(profiles.c.id == record.profile)
            for question in questions if questions and db.scalar(mode) != "off" else ():
                row = {"message_id": question.id, "said_at": question.response_metadata["at"]}
                db.execute(insert(unlearned), row | {"thread": record.id})

    def _select(self, record: ThreadRecord, condition: ColumnElement[bool]) -> list[Checkpoint]:
        query = select(*_FIELDS).where(steps.c.thread == record.id, condition)
        with self._engine.connect() as db:
            return [Checkpoint(*row) for row in db.execute(query)]
