"""The students of the open class, and their passcodes."""

import threading
import time
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError
from sqlalchemy import ColumnElement, func, insert, select, update

from ..errors import ConflictError, InputError, NotFoundError
from ..storage.schema import classes, sign_ins, students, tenants
from ..text.validation import clean_name, clean_text
from ..workspace.user import User
from ..workspace.workspace import Workspace
from .classes import Class
from .codes import new_code
from .sign_out import end_sign_ins

MIN_PASSCODE, MAX_PASSCODE = 6, 200
MAX_STUDENTS = 500
Workspaces = Callable[[], Sequence[Workspace]]
TAKEN = (
    "That name is taken, and this is not its passcode. "
    "If the name is yours, the teacher can reset it. If not, choose another."
)

# A hash takes 64 MB while it is made, and a whole class joins at once.
_hashing, _hasher = threading.Semaphore(2), PasswordHasher()


@dataclass(frozen=True)
class Student:
    id: int
    name: str
    tenant: str
    seen_at: float


STUDENTS = select(students.c.id, students.c.name, classes.c.name, students.c.seen_at).join_from(
    students, classes, classes.c.tenant == students.c.tenant
)


class Students:
    def __init__(self, workspace: Workspace, others: Workspaces = list) -> None:
        """`others` gives the workspaces of the other graphs that these students can open."""
        self._others = others
        self._workspace = workspace
        self._catalogue = workspace.backend.catalogue

    def of(self, group: Class) -> list[Student]:
        return sorted(self._find(classes.c.id == group.id), key=lambda s: s.name.casefold())

    def user(self, student: Student) -> User:
        """If the student is erased, an open tab that holds this user cannot create them again."""
        user = self._workspace.user(student.name, student.tenant)
        user.account.may_create = False
        return user

    def class_user(self, name: str, tenant: str) -> User:
        """For the teacher. In a class, only joining and importing make users."""
        user = self._workspace.user(name, tenant)
        user.account.may_create = not self.is_class(tenant)
        return user

    def is_class(self, tenant: str) -> bool:
        query = select(classes.c.id).join(tenants).where(self._workspace.tenant(tenant).is_this)
        return self._catalogue.scalar(query) is not None

    def without_passcode(self, group: Class) -> list[str]:
        """Users of the class's tenant who did not join it, such as imported ones."""
        enrolled = {student.name.lower() for student in self.of(group)}
        return sorted(
            {name for name in self._names_with_data(group) if name.lower() not in enrolled}
        )

    def give_passcode(self, group: Class, name: str) -> str:
        self._enrol(group, name, _hash(passcode := _made_up()), existing=True)
        return passcode

    def enter(self, group: Class, name: str, passcode: str) -> Student:
        """A new name joins, with this as its passcode. A known one must give its own."""
        name = student_name(name)
        named = (students.c.tenant == group.tenant, students.c.lookup == name.lower())

        stored = partial(self._catalogue.scalar, select(students.c.passcode).where(*named))

        if (known := stored()) is None:
            try:
                self._enrol(group, name, _hash(passcode), existing=False)
            except ConflictError:
                if (known := stored()) is None:  # else it may be the first half of a double click
                    raise
        if known is not None:
            try:
                with _hashing:
                    _hasher.verify(known, _as_typed(passcode))
            except VerifyMismatchError:
                raise InputError(TAKEN) from None
        [student] = self._find(*named)
        self._workspace.user(name, group.name).create()
        return student

    def set_passcode(self, student: Student, passcode: str) -> None:
        """Signs them out everywhere."""
        this = update(students).where(students.c.id == student.id).values(passcode=_hash(passcode))
        with self._catalogue.begin() as db:
            if not db.execute(this).rowcount:
                raise NotFoundError(f"{student.name} is no longer in this class.")
            end_sign_ins(db, "passcode", sign_ins.c.student == student.id)

    def reset_passcode(self, student: Student) -> str:
        """A random one for the teacher to hand over. With none, anybody could take the name."""
        self.set_passcode(student, passcode := _made_up())
        return passcode

    def _enrol(self, group: Class, name: str, hashed: str, *, existing: bool) -> None:
        row = {"tenant": group.tenant, "lookup": name.lower(), "name": name, "passcode": hashed}
        with self._workspace.exclusive("joining"):
            names = [student.name for student in self.of(group)]
            # A name that already has data can only be given a passcode by the teacher.
            names += [] if existing else ["teacher", *self._names_with_data(group)]
            if name.lower() in map(str.lower, names):
                raise ConflictError(
                    f"The name {name} is taken. Choose another, or ask the teacher."
                )
            size = select(func.count()).where(students.c.tenant == group.tenant)
            with self._catalogue.begin() as db:
                if (db.scalar(size) or 0) >= MAX_STUDENTS:
                    raise InputError(f"This class is full: it has {MAX_STUDENTS} students.")
                db.execute(insert(students), row | {"seen_at": time.time()})

    def _names_with_data(self, group: Class) -> list[str]:
        every = self._workspace, *self._others()
        return [name for workspace in every for name in workspace.users(group.name)]

    def _find(self, *conditions: ColumnElement[bool]) -> list[Student]:
        return [Student(*row) for row in self._catalogue.rows(STUDENTS.where(*conditions))]


def student_name(typed: str) -> str:
    """Without invisible characters, which would put two of one name on the teacher's list."""
    visible = "".join(sign for sign in typed if unicodedata.category(sign) != "Cf")
    return clean_name(unicodedata.normalize("NFKC", visible), "A name")


def _made_up() -> str:
    return new_code(8).lower()


def _as_typed(passcode: str) -> str:
    """The same from any keyboard."""
    return unicodedata.normalize("NFKC", clean_text(passcode, "A passcode", MAX_PASSCODE)).strip()


def _hash(passcode: str) -> str:
    if len(passcode := _as_typed(passcode)) < MIN_PASSCODE:
        raise InputError(f"A passcode needs at least {MIN_PASSCODE} characters.")
    with _hashing:
        return _hasher.hash(passcode)
