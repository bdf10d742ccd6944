"""How a sign-in ends: for good, and with a reason that its browser is told."""

from typing import Literal

from sqlalchemy import ColumnElement, Connection, update

from ..storage.schema import sign_ins

Reason = Literal["signed out", "expired", "passcode", "class", "secret"]
REASONS: dict[str, str] = {
    "signed out": "You have signed out.",
    "expired": "Your sign-in has run out. It lasts seven days.",
    "passcode": "Your passcode was changed, by you or the teacher. Sign in with the new one.",
    "class": "The teacher closed your class. Ask for the code of the one that is open now.",
    "secret": "The server has started again with a new secret.",
}
UNKNOWN = "Your sign-in is no longer known. The teacher may have erased you, or restored a backup."


def end_sign_ins(db: Connection, why: Reason, which: ColumnElement[bool]) -> None:
    db.execute(update(sign_ins).where(which, sign_ins.c.ended.is_(None)), {"ended": why})
