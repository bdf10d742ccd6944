"""Which steps a student has done. Unlike the sandbox, it is kept."""

import time
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from sqlalchemy import ColumnElement, delete, insert, select, update
from sqlalchemy.exc import IntegrityError

from ..storage.schema import lesson_steps
from ..workspace.user import User

if TYPE_CHECKING:
    from .lesson import Lesson

_steps = lesson_steps.c


class StepDone(NamedTuple):
    lesson: str
    step: int
    foresaw: bool
    prediction: str | None  # None if it was done before predictions were kept


def record_step(
    user: User, lesson: str, step: int, *, foresaw: bool, prediction: str | None = None
) -> None:
    """The first prediction is the one that counts."""
    key = {"profile": user.account.ensure().id, "lesson": lesson, "step": step}
    values = {"foresaw": foresaw, "prediction": prediction, "done_at": time.time()}
    catalogue = user.account.tenant.catalogue
    with suppress(IntegrityError):
        catalogue.write(insert(lesson_steps), key | values)
        return
    unknown = update(lesson_steps).filter_by(**key, prediction=None)
    catalogue.write(unknown.values(prediction=prediction))


def forget_progress(user: User) -> None:
    user.account.tenant.catalogue.write(delete(lesson_steps).where(_done_by(user)))


def steps_done(user: User) -> list[StepDone]:
    """The latest last."""
    query = select(*(_steps[name] for name in StepDone._fields)).where(_done_by(user))
    return [
        StepDone(*row) for row in user.account.tenant.catalogue.rows(query.order_by(_steps.done_at))
    ]


def by_lesson(steps: list[StepDone]) -> dict[str, list[StepDone]]:
    grouped: dict[str, list[StepDone]] = {}
    for done in sorted(steps, key=lambda done: done.step):
        grouped.setdefault(done.lesson, []).append(done)
    return grouped


def finished_lessons(steps: list[StepDone], lessons: Mapping[str, "Lesson"]) -> list[str]:
    done = by_lesson(steps)
    return [name for name, each in lessons.items() if len(done.get(name, ())) >= len(each.steps)]


def progress_of(user: User) -> dict[str, list[bool]]:
    """For each lesson begun: whether each step done was predicted rightly."""
    return {name: [s.foresaw for s in steps] for name, steps in by_lesson(steps_done(user)).items()}


def _done_by(user: User) -> ColumnElement[bool]:
    return _steps.profile == (profile.id if (profile := user.account.find()) else None)
