"""Messages that wait to be read for lasting facts. It is stored, so a restart loses none."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Engine, and_, delete, select, update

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
    def __init__(self, catalogue: Engine) -> None:
        self._catalogue = catalogue

    def oldest(self) -> QueuedMessage | None:
        idle = (
            unlearned.c.problem.is_(None),
            threads.c.pending.is_(None),
            threads.c.approval.is_(None),
        )
        return next(iter(self._find(*idle, limit=1)), None)

    def reload(self, unread: QueuedMessage) -> QueuedMessage | None:
        visible = threads.c.pending.is_distinct_from("delete")
        return next(iter(self._find(unlearned.c.id == unread.id, visible)), None)

    def problems(self, thread: int, message_ids: Collection[str]) -> dict[str, str | None]:
        """For each of these messages that is still unread: why it failed, or None if it waits."""
        query = select(unlearned.c.message_id, unlearned.c.problem).where(
            unlearned.c.thread == thread, unlearned.c.message_id.in_(message_ids)
        )
        with self._catalogue.connect() as db:
            return {row.message_id: row.problem for row in db.execute(query)}

    def remove(self, unread: QueuedMessage) -> None:
        with self._catalogue.begin() as db:
            db.execute(delete(unlearned).where(unlearned.c.id == unread.id))

    def fail(self, unread: QueuedMessage, problem: str) -> None:
        self._set_problem(unlearned.c.id == unread.id, problem)

    def try_again(self, thread: int) -> None:
        self._set_problem(unlearned.c.thread == thread, None)

    def _set_problem(self, which: ColumnElement[bool], problem: str | None) -> None:
        with self._catalogue.begin() as db:
            db.execute(update(unlearned).where(which).values(problem=problem))

    def _find(
        self, *conditions: ColumnElement[bool], limit: int | None = None
    ) -> list[QueuedMessage]:
        query = _UNREAD.where(*conditions).order_by(unlearned.c.id).limit(limit)
        with self._catalogue.connect() as db:
            return [QueuedMessage(*row) for row in db.execute(query)]
