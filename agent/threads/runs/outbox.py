"""A message is stored when it is sent, not only when its turn begins, so no crash can lose it."""

import threading
from contextlib import suppress
from typing import Any

from langchain_core.messages import HumanMessage
from sqlalchemy import Row, delete, insert, select, update
from sqlalchemy.exc import IntegrityError

from ...errors import ConflictError, NotFoundError
from ...messages.notes import notes_of
from ...storage.backend import Backend
from ...storage.schema import HELD, outbox
from ..catalogue.threads import ThreadRecord
from .run import Run


class Outbox:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._catalogue = backend.catalogue
        self._lock = threading.Lock()
        self._in_hand: set[str | None] = set()  # ids of messages that a run of ours has

    def put(self, record: ThreadRecord, run: Run, question: HumanMessage) -> None:
        content = {"text": question.text, "notes": notes_of(question)}
        row = {"thread": record.id, "message_id": question.id, "sender": self._backend.presence}
        self._in_hand.add(question.id)
        try:
            where = {"at": run.at, "metadata": run.metadata}
            self._catalogue.write(insert(outbox), row | {"content": content | where})
        except IntegrityError:
            raise NotFoundError(f"The thread {record.thread_id} has been deleted.") from None

    def check(self, record: ThreadRecord, question: HumanMessage) -> None:
        """A restart of Postgres drops our locks, and another process may then take the message."""
        query = select(outbox.c.sender).where(outbox.c.thread == record.id)
        sender = self._catalogue.scalar(query.where(outbox.c.message_id == question.id))
        if sender != self._backend.presence:
            raise ConflictError("Another program took this message over. Look at the thread.")

    def hold(self, question: HumanMessage, at: str) -> None:
        """Keep it until the approval at that checkpoint is answered, by any process."""
        held = update(outbox).filter_by(message_id=question.id).values(sender=HELD + at)
        self._catalogue.write(held)

    def withdraw(self, question: HumanMessage) -> None:
        self._catalogue.write(delete(outbox).where(outbox.c.message_id == question.id))

    def has(self, question: HumanMessage) -> bool:
        return question.id in self._in_hand

    def held(self, record: ThreadRecord) -> list[HumanMessage]:
        return [*map(_question, self._rows(record, record.head))]

    def let_go(self, question: HumanMessage) -> None:
        self._in_hand.discard(question.id)

    def adopt(self, record: ThreadRecord, held_at: str | None = None, **how: Any) -> list[Run]:
        """Takes over messages that no process is handling, and returns a run for each. With
        `held_at`, those held at that checkpoint. Otherwise those that a crash left."""
        runs = []
        with self._lock:
            for row in self._rows(record, held_at):
                if row.message_id not in self._in_hand and self._claim(row.message_id, row.sender):
                    self._in_hand.add(row.message_id)
                    at, metadata = row.content["at"], row.content["metadata"]
                    runs.append(Run.asking(_question(row), at, metadata=metadata, **how))
        return runs

    def _rows(self, record: ThreadRecord, held_at: str | None) -> list[Row[Any]]:
        which = outbox.c.sender == HELD + held_at if held_at else ~outbox.c.sender.startswith(HELD)
        query = select(outbox).where(outbox.c.thread == record.id, which).order_by(outbox.c.id)
        return self._catalogue.rows(query)

    def _claim(self, message_id: str, sender: str) -> bool:
        with suppress(TimeoutError):  # the sender is alive
            if sender != self._backend.presence and not sender.startswith(HELD):
                (lock := self._backend.lock(sender)).acquire(blocking=False)
                lock.release()
            unclaimed = (outbox.c.message_id == message_id, outbox.c.sender == sender)
            ours = update(outbox).where(*unclaimed).values(sender=self._backend.presence)
            return self._catalogue.write(ours) > 0
        return False


def _question(row: Row[Any]) -> HumanMessage:
    kept = row.content
    return HumanMessage(kept["text"], id=row.message_id, response_metadata=kept["notes"])
