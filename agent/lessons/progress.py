"""Which steps a student has done. Unlike the sandbox, it is kept."""

import time
from contextlib import suppress

from sqlalchemy import ColumnElement, delete, insert, select
from sqlalchemy.exc import IntegrityError

from ..storage.schema import lesson_steps
from ..workspace.user import User


def record_step(user: User, lesson: str, step: int, *, foresaw: bool) -> None:
    """The first prediction is the one that counts."""
    row = {"profile": user.account.ensure().id, "lesson": lesson, "step": step, "foresaw": foresaw}
    with suppress(IntegrityError):
        user.account.tenant.catalogue.write(insert(lesson_steps), row | {"done_at": time.time()})


def forget_progress(user: User) -> None:
    user.account.tenant.catalogue.write(delete(lesson_steps).where(_done_by(user)))


def progress_of(user: User) -> dict[str, list[bool]]:
    """For each lesson begun: whether each step done was predicted rightly."""
    query = select(lesson_steps).where(_done_by(user)).order_by(lesson_steps.c.step)
    done: dict[str, list[bool]] = {}
    for row in user.account.tenant.catalogue.rows(query):
        done.setdefault(row.lesson, []).append(row.foresaw)
    return done


def _done_by(user: User) -> ColumnElement[bool]:
    return lesson_steps.c.profile == (profile.id if (profile := user.account.find()) else None)
