"""Signing in and out. A browser holds a random token, and the database only its hash."""

import secrets
import time
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256

from sqlalchemy import delete, insert, select, update

from ..errors import InputError, StorageError
from ..storage.schema import sign_ins, students
from ..workspace import Workspace
from .classes import OPEN_TENANT, Classes
from .codes import is_code, new_code
from .guesses import Guesses
from .students import STUDENTS, Student, Students, student_name

STAY_SECONDS = 7 * 24 * 3600
SEEN_EVERY_SECONDS = 30

_MADE_UP_SECRET = new_code(4, 4, 4, 4)  # for as long as this process runs


@dataclass(frozen=True)
class SignIn:
    student: Student | None  # None for the teacher


class Door:
    def __init__(self, workspace: Workspace) -> None:
        self.classes, self.students = Classes(workspace), Students(workspace)
        self.secret = workspace.settings.teacher_secret or _MADE_UP_SECRET
        self._catalogue = workspace.backend.catalogue
        self._guesses = Guesses()

    def admit_student(self, code: str, name: str, passcode: str, *, address: str) -> str:
        """A token."""
        group = self.classes.current()
        with self._guesses.at("class code", address):
            if not is_code(code, group.code):
                raise InputError("That is not the class code. Ask the teacher for it.")
        with self._guesses.at("passcode", _seat(group.name, name)):
            student = self.students.enter(group, name, passcode)
        return self._sign_in(student)

    def admit_teacher(self, secret: str, *, address: str) -> str:
        with self._guesses.at("secret", address):
            is_exact = secrets.compare_digest(_digest(secret.strip()), _digest(self.secret))
            if not (is_code(secret, self.secret) if self.secret == _MADE_UP_SECRET else is_exact):
                raise InputError("That is not the secret that the server printed as it started.")
        return self._sign_in(None)

    def who(self, token: str) -> SignIn | None:
        """None if it has run out, was taken back, or is for a class that is not open."""
        now, digests = time.time(), [_digest(token), _digest(token, self.secret)]
        valid = select(sign_ins).where(sign_ins.c.digest.in_(digests), sign_ins.c.expires_at > now)
        with self._catalogue.connect() as db:
            if (found := db.execute(valid).first()) is None:
                return None
            if found.student is None:
                return SignIn(None) if found.digest == digests[1] else None
            this = students.c.id == found.student
            row = db.execute(STUDENTS.where(this, students.c.tenant == OPEN_TENANT)).first()
        if row and row.seen_at < now - SEEN_EVERY_SECONDS:
            with suppress(StorageError), self._catalogue.begin() as db:  # reading can go on
                db.execute(update(students).where(this).values(seen_at=now))
        return SignIn(Student(*row)) if row else None

    def sign_out(self, token: str) -> None:
        digests = [_digest(token), _digest(token, self.secret)]
        with self._catalogue.begin() as db:
            db.execute(delete(sign_ins).where(sign_ins.c.digest.in_(digests)))

    def reset_passcode(self, student: Student) -> str:
        self._guesses.forgive("passcode", _seat(student.tenant, student.name))
        return self.students.reset_passcode(student)

    def _sign_in(self, student: Student | None) -> str:
        token, now = secrets.token_urlsafe(32), time.time()
        # The teacher's is tied to the secret, so a new secret signs the teacher out.
        digest = _digest(token) if student else _digest(token, self.secret)
        row = {"digest": digest, "student": student.id if student else None}
        with self._catalogue.begin() as db:
            db.execute(delete(sign_ins).where(sign_ins.c.expires_at < now))
            db.execute(insert(sign_ins), row | {"expires_at": now + STAY_SECONDS})
        return token


def _digest(*parts: str) -> str:
    return sha256(ascii(parts).encode()).hexdigest()


def _seat(tenant: str, name: str) -> str:
    return _digest(tenant, student_name(name).lower())
