"""Signing in and out. A browser holds a random token, and the database only its hash."""

import secrets
import time
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from sqlalchemy import bindparam, delete, insert, select, update

from ..errors import InputError, StorageError
from ..storage.schema import sign_ins, students
from ..workspace.workspace import Workspace
from .attempt_limit import AttemptLimit
from .classes import OPEN_TENANT, Classes
from .codes import is_code, new_code
from .sign_out import REASONS, UNKNOWN, Reason, end_sign_ins
from .students import STUDENTS, Student, Students, Workspaces, student_name

STAY_SECONDS = 7 * 24 * 3600
SEEN_EVERY_SECONDS = 30
TEACHERS = "teacher."  # a prefix for tokens; it only decides which sign-in form to show

_MADE_UP_SECRET = new_code(4, 4, 4, 4)  # for as long as this process runs

# Every tab's sign-in is checked every few seconds, so these are built once.
_SIGN_IN = select(sign_ins).where(sign_ins.c.digest == bindparam("digest"))
_STUDENT = STUDENTS.where(students.c.id == bindparam("id"))
_IN_OPEN_CLASS = _STUDENT.where(students.c.tenant == OPEN_TENANT)


@dataclass(frozen=True)
class SignIn:
    student: Student | None  # None for the teacher


@dataclass(frozen=True)
class Ended:
    reason: str
    was_teacher: bool = False


class SignIns:
    def __init__(self, workspace: Workspace, others: Workspaces = list) -> None:
        self.classes, self.students = Classes(workspace), Students(workspace, others)
        self.secret = workspace.settings.teacher_secret or _MADE_UP_SECRET
        self._catalogue = workspace.backend.catalogue
        self._attempts = AttemptLimit()
        with self._catalogue.begin() as db:
            rows = db.execute(select(sign_ins).where(sign_ins.c.student.is_(None))).all()
            stale = [row.digest for row in rows if row.seal != _digest(row.digest, self.secret)]
            end_sign_ins(db, "secret", sign_ins.c.digest.in_(stale))

    def admit_student(
        self, code: str, name: str, passcode: str, *, address: str, earlier: str = ""
    ) -> str:
        """Returns a new token. `earlier` is this browser's old one, which is ended."""
        group = self.classes.current()
        with self._attempts.at("class code", address):
            if not is_code(code, group.code):
                raise InputError("That is not the class code. Ask the teacher for it.")
        student_key, before = _student_key(group.name, name), self._student_of(self._row(earlier))
        # Each browser or address has its own limit, so that no one can lock a student out.
        is_known = before is not None and _student_key(before.tenant, before.name) == student_key
        guesser = _digest(earlier) if is_known else address
        with self._attempts.at_passcode(student_key, guesser, is_known):
            student = self.students.enter(group, name, passcode)
        return self._sign_in(student, earlier)

    def admit_teacher(self, secret: str, *, address: str, earlier: str = "") -> str:
        with self._attempts.at("secret", address):
            is_exact = secrets.compare_digest(_digest(secret.strip()), _digest(self.secret))
            if not (is_code(secret, self.secret) if self.secret == _MADE_UP_SECRET else is_exact):
                raise InputError("That is not the secret that the server printed as it started.")
        return self._sign_in(None, earlier)

    def who(self, token: str) -> SignIn | None:
        """None if it has ended."""
        if (row := self._row(token)) is None or row.ended:
            return None
        if row.expires_at < (now := time.time()):
            self._end(token, "expired")
            return None
        if row.student is None:
            return SignIn(None) if row.seal == _digest(row.digest, self.secret) else None
        student = self._student_of(row, _IN_OPEN_CLASS)
        if student and abs(now - student.seen_at) > SEEN_EVERY_SECONDS:
            # If the disk is full, the student can still read.
            with suppress(StorageError), self._catalogue.begin() as db:
                db.execute(update(students).where(students.c.id == student.id).values(seen_at=now))
        return SignIn(student) if student else None

    def why_not(self, token: str) -> Ended:
        """For a token that `who` does not accept."""
        row, was_teacher = self._row(token), token.startswith(TEACHERS)
        why = (row and row.ended) or ("secret" if was_teacher else None)
        return Ended(REASONS[why] if why else UNKNOWN, was_teacher)

    def sign_out(self, token: str) -> None:
        self._end(token, "signed out")

    def reset_passcode(self, student: Student) -> str:
        self._attempts.forgive(_student_key(student.tenant, student.name))
        return self.students.reset_passcode(student)

    def _row(self, token: str) -> Any:
        return self._catalogue.first(_SIGN_IN, {"digest": _digest(token)})

    def _student_of(self, row: Any, query: Any = _STUDENT) -> Student | None:
        found = self._catalogue.first(query, {"id": row.student if row else None})
        return Student(*found) if found else None

    def _end(self, token: str, why: Reason) -> None:
        with self._catalogue.begin() as db:
            end_sign_ins(db, why, sign_ins.c.digest == _digest(token))

    def _sign_in(self, student: Student | None, earlier: str) -> str:
        token, now = ("" if student else TEACHERS) + secrets.token_urlsafe(32), time.time()
        row = {"digest": _digest(token), "expires_at": now + STAY_SECONDS}
        seal = _digest(_digest(token), self.secret)
        whose = {"student": student.id} if student else {"seal": seal}
        with self._catalogue.begin() as db:
            db.execute(delete(sign_ins).where(sign_ins.c.expires_at < now - STAY_SECONDS))
            end_sign_ins(db, "signed out", sign_ins.c.digest == _digest(earlier))
            db.execute(insert(sign_ins), row | whose)
        return token


def _digest(*parts: str) -> str:
    return sha256(ascii(parts).encode()).hexdigest()


def _student_key(tenant: str, name: str) -> str:
    return _digest(tenant, student_name(name).lower())
