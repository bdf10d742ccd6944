"""Tenants and their users. A user is stored on their first change; reading stores nothing."""

import time
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from typing import Literal, get_args

from sqlalchemy import bindparam, delete, insert, select, update
from sqlalchemy.exc import IntegrityError

from ..errors import InputError, NotFoundError
from ..storage.catalogue import Catalogue
from ..storage.schema import profiles, retired_labels, students, tenants, threads
from ..text.validation import clean_name
from .keys import Scope, new_label

LearningMode = Literal["automatic", "ask", "off"]
RESERVED_LABELS = {"langgraph"}  # the store refuses it as the start of a namespace
TRUST_SECONDS = 1  # after that a profile is looked up again, since it may have been erased

_LEARNING = select(profiles.c.learning).where(profiles.c.id == bindparam("id"))
_PROFILE = (
    select(profiles.c.id, profiles.c.name, tenants.c.label, profiles.c.label)
    .join(tenants)
    .where(tenants.c.lookup == bindparam("tenant"), profiles.c.lookup == bindparam("user"))
)


@dataclass(frozen=True)
class Profile:
    id: int
    name: str
    scope: Scope


class Tenant:
    def __init__(self, catalogue: Catalogue, name: str) -> None:
        self.catalogue = catalogue
        self.name = clean_name(name, "A tenant name")
        self.is_this = tenants.c.lookup == self.name.lower()

    def label(self) -> str | None:
        label: str | None = self.catalogue.scalar(select(tenants.c.label).where(self.is_this))
        return label

    def ensure(self) -> str:
        while (label := self.label()) is None:
            # Another tab may take the name or the label first.
            with suppress(IntegrityError), self.catalogue.begin() as db:
                taken = {*db.scalars(select(tenants.c.label)), *RESERVED_LABELS}
                row = {"lookup": self.name.lower(), "label": new_label(self.name, taken)}
                db.execute(insert(tenants), row)
        return label

    def user_names(self) -> list[str]:
        """Whoever chatted last comes first."""
        query = select(profiles.c.name).join(tenants).where(self.is_this)
        return self.catalogue.scalars(query.order_by(profiles.c.active_at.desc()))


def tenant_names(catalogue: Catalogue) -> list[str]:
    return sorted(catalogue.scalars(select(tenants.c.lookup)))


class Account:
    """A user's name, and the profile behind it once there is one."""

    def __init__(self, tenant: Tenant, name: str, scope: type[Scope] = Scope) -> None:
        self.tenant, self.name = tenant, clean_name(name, "A user name")
        self._scope, self._catalogue = scope, tenant.catalogue
        self._profile: Profile | None = None
        self._found_at = 0.0
        self.may_create = True

    def find(self, *, anew: bool = False) -> Profile | None:
        if anew or self._profile is None or time.monotonic() - self._found_at > TRUST_SECONDS:
            names = {"tenant": self.tenant.name.lower(), "user": self.name.lower()}
            row = self._catalogue.first(_PROFILE, names)
            self._profile = Profile(row[0], row[1], self._scope(row[2], row[3])) if row else None
            self._found_at = time.monotonic()
        return self._profile

    def ensure(self) -> Profile:
        while (profile := self.find()) is None:
            if not self.may_create:
                raise NotFoundError(f"{self.name} is no longer here.")
            with suppress(IntegrityError):  # another tab was first
                self._create(self.tenant.ensure())
        return profile

    def _create(self, tenant_label: str) -> None:
        with self._catalogue.begin() as db:
            tenant = db.scalar(select(tenants.c.id).where(self.tenant.is_this))
            taken = set(db.scalars(select(profiles.c.label).where(profiles.c.tenant == tenant)))
            retired = set(db.scalars(select(retired_labels)))
            while _digest(Scope(tenant_label, label := new_label(self.name, taken))) in retired:
                taken.add(label)
            row = {"tenant": tenant, "lookup": self.name.lower(), "name": self.name, "label": label}
            db.execute(insert(profiles), row | {"learning": "automatic", "active_at": time.time()})

    def remove(self, profile: Profile) -> None:
        """The last step of erasing a user: their name, sign-in and progress in the lessons."""
        tenant = select(tenants.c.id).where(self.tenant.is_this).scalar_subquery()
        this_student = (students.c.tenant == tenant, students.c.lookup == self.name.lower())
        with self._catalogue.begin() as db:
            # Only once their threads are gone. Otherwise the checkpoints would be left behind.
            is_empty = ~select(threads.c.id).where(threads.c.profile == profile.id).exists()
            if db.execute(delete(profiles).where(profiles.c.id == profile.id, is_empty)).rowcount:
                db.execute(delete(students).where(*this_student))
                db.execute(insert(retired_labels), {"digest": _digest(profile.scope)})
        self._profile = None

    def can_sign_in(self) -> bool:
        this_student = (self.tenant.is_this, students.c.lookup == self.name.lower())
        return bool(self._catalogue.rows(select(students.c.id).join(tenants).where(*this_student)))

    def learning(self) -> LearningMode:
        if (profile := self.find()) is None:
            return "automatic"
        return self._catalogue.scalar(_LEARNING, {"id": profile.id}) or "automatic"

    def set_learning(self, mode: LearningMode) -> None:
        if mode not in get_args(LearningMode):
            raise InputError(f"Learning is one of {', '.join(get_args(LearningMode))}.")
        this = update(profiles).where(profiles.c.id == self.ensure().id)
        self._catalogue.write(this, {"learning": mode})


def _digest(scope: Scope) -> str:
    return sha256(scope.thread_key("").encode()).hexdigest()[:16]
