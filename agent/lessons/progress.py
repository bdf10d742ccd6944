"""Which steps a student has done. Unlike the sandbox, it is kept."""

import time
from contextlib import suppress

from sqlalchemy import delete, insert, select
from sqlalchemy.exc import IntegrityError

from ..storage.schema import lesson_steps
from ..workspace.user import User


def record_step(user: User, lesson: str, step: int, *, foresaw: bool) -> None:
    """The first prediction is the one that counts."""
    account = user.account
    row = {"profile": account.ensure().id, "lesson": lesson, "step": step, "foresaw": foresaw}
    with suppress(IntegrityError), account.tenant.catalogue.begin() as db:
        db.execute(insert(lesson_steps), row | {"done_at": time.time()})


def forget_progress(user: User) -> None:
    account = user.account
    if profile := account.find():
        account.tenant.catalogue.write(
            delete(lesson_steps).where(lesson_steps.c.profile == profile.id)
        )


def progress_of(user: User) -> dict[str, list[bool]]:
    """For each lesson begun: whether each step done was predicted rightly."""
    account = user.account
    if (profile := account.find()) is None:
        return {}
    query = (
        select(lesson_steps)
        .where(lesson_steps.c.profile == profile.id)
        .order_by(lesson_steps.c.step)
    )
    done: dict[str, list[bool]] = {}
    for row in account.tenant.catalogue.rows(query):
        done.setdefault(row.lesson, []).append(row.foresaw)
    return done
