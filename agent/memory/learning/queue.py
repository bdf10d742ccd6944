"""Messages that wait to be read for lasting facts. It is stored, so a restart loses none."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from langchain_core.messages import BaseMessage, ToolMessage
from sqlalchemy import ColumnElement, Connection, and_, delete, insert, select, update

from ...messages.chat import split_turns
from ...messages.notes import may_learn_from, notes_of, said_at
from ...storage.catalogue import Catalogue
from ...storage.schema import profiles, said, tenants, threads, unlearned


@dataclass(frozen=True)
class QueuedMessage:
    id: int
    tenant: str
    user: str
    thread_id: str
    message_id: str
    text: str


_UNREAD = (
    select(
        *(unlearned.c.id, tenants.c.lookup, profiles.c.name, threads.c.thread_id),
        *(unlearned.c.message_id, said.c.text),
    )
    .select_from(unlearned.join(threads).join(profiles).join(tenants))
    .join(said, and_(said.c.thread == threads.c.id, said.c.message_id == unlearned.c.message_id))
)


class LearningQueue:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue

    def oldest(self) -> QueuedMessage | None:
        idle = threads.c.pending.is_(None) & threads.c.approval.is_(None)
        return self._first(unlearned.c.problem.is_(None), idle)

    def reload(self, unread: QueuedMessage) -> QueuedMessage | None:
        visible = threads.c.pending.is_distinct_from("delete")
        return self._first(unlearned.c.id == unread.id, visible)

    def problems(self, thread: int, message_ids: Collection[str]) -> dict[str, str | None]:
        """For each of these messages that is still unread: why it failed, or None if it waits."""
        query = select(unlearned.c.message_id, unlearned.c.problem).where(
            unlearned.c.thread == thread, unlearned.c.message_id.in_(message_ids)
        )
        return {row.message_id: row.problem for row in self._catalogue.rows(query)}

    def remove(self, unread: QueuedMessage) -> None:
        self._catalogue.write(delete(unlearned).where(unlearned.c.id == unread.id))

    def fail(self, unread: QueuedMessage, problem: str) -> None:
        self._set_problem(unlearned.c.id == unread.id, problem)

    def try_again(self, thread: int) -> None:
        self._set_problem(unlearned.c.thread == thread, None)

    def _set_problem(self, which: ColumnElement[bool], problem: str | None) -> None:
        self._catalogue.write(update(unlearned).where(which).values(problem=problem))

    def _first(self, *conditions: ColumnElement[bool]) -> QueuedMessage | None:
        row = self._catalogue.first(_UNREAD.where(*conditions).order_by(unlearned.c.id).limit(1))
        return QueuedMessage(*row) if row else None


def update_queue(
    db: Connection,
    thread: int,
    profile: int,
    added: Sequence[BaseMessage],
    state: Sequence[BaseMessage],
    new: set[str],
) -> None:
    """For the messages that one checkpoint added. `new` has the ids of those not seen before."""
    mode = select(profiles.c.learning).where(profiles.c.id == profile)
    for message in added:
        if may_learn_from(message) and message.id in new and db.scalar(mode) != "off":
            row = {"thread": thread, "message_id": message.id, "said_at": said_at(message)}
            db.execute(insert(unlearned), row)
        elif _ends_learning(message):
            question = next(turn[0] for turn in split_turns(state) if message in turn)
            asked = (unlearned.c.thread == thread, unlearned.c.message_id == question.id)
            db.execute(delete(unlearned).where(*asked))


def _ends_learning(result: BaseMessage) -> bool:
    """Whether `remember` has read this turn's message, or a person has declined to save it."""
    if not isinstance(result, ToolMessage) or result.name != "remember":
        return False
    return result.status == "success" or "declined" in notes_of(result)
