"""Tenants and their users. A profile is written on its first change, never by looking."""

import time
from dataclasses import dataclass
from typing import Literal, cast, get_args

from sqlalchemy import Engine, insert, select, update
from sqlalchemy.exc import IntegrityError

from .errors import InputError
from .identity import Scope, clean_name, new_label
from .storage.schema import profiles, tenants

LearningMode = Literal["automatic", "ask", "off"]
RESERVED_LABELS = {"langgraph"}  # the store refuses it as the start of a namespace


@dataclass(frozen=True)
class Profile:
    id: int
    name: str
    scope: Scope


class Tenant:
    def __init__(self, catalogue: Engine, name: str) -> None:
        self.catalogue = catalogue
        self.name = clean_name(name, "A tenant name")
        self.is_this = tenants.c.lookup == self.name.lower()

    def label(self) -> str | None:
        with self.catalogue.connect() as db:
            label: str | None = db.scalar(select(tenants.c.label).where(self.is_this))
        return label

    def ensure(self) -> str:
        while (label := self.label()) is None:
            try:
                with self.catalogue.begin() as db:
                    taken = {*db.scalars(select(tenants.c.label)), *RESERVED_LABELS}
                    row = {"lookup": self.name.lower(), "label": new_label(self.name, taken)}
                    db.execute(insert(tenants), row)
            except IntegrityError:
                continue  # someone took the name or the label just now
        return label

    def user_names(self) -> list[str]:
        """Whoever chatted last comes first."""
        query = select(profiles.c.name).join(tenants).where(self.is_this)
        with self.catalogue.connect() as db:
            return list(db.scalars(query.order_by(profiles.c.active_at.desc())))


class Account:
    """A user's name, and the profile behind it once there is one."""

    def __init__(self, tenant: Tenant, name: str, scope: type[Scope] = Scope) -> None:
        self._scope = scope
        self.tenant = tenant
        self.name = clean_name(name, "A user name")
        self._catalogue = tenant.catalogue
        self._profile: Profile | None = None

    def find(self) -> Profile | None:
        if self._profile is None:
            query = (
                select(profiles.c.id, profiles.c.name, tenants.c.label, profiles.c.label)
                .join(tenants)
                .where(self.tenant.is_this, profiles.c.lookup == self.name.lower())
            )
            with self._catalogue.connect() as db:
                if row := db.execute(query).first():
                    self._profile = Profile(row[0], row[1], self._scope(row[2], row[3]))
        return self._profile

    def ensure(self) -> Profile:
        while (profile := self.find()) is None:
            self.tenant.ensure()
            try:
                self._create()
            except IntegrityError:
                continue
        return profile

    def _create(self) -> None:
        with self._catalogue.begin() as db:
            tenant = db.scalar(select(tenants.c.id).where(self.tenant.is_this))
            taken = set(db.scalars(select(profiles.c.label).where(profiles.c.tenant == tenant)))
            db.execute(
                insert(profiles).values(
                    tenant=tenant,
                    lookup=self.name.lower(),
                    name=self.name,
                    label=new_label(self.name, taken),
                    learning="automatic",
                    active_at=time.time(),
                )
            )

    def learning(self) -> LearningMode:
        if (profile := self.find()) is None:
            return "automatic"
        with self._catalogue.connect() as db:
            mode = db.scalar(select(profiles.c.learning).where(profiles.c.id == profile.id))
        return cast(LearningMode, mode)

    def set_learning(self, mode: LearningMode) -> None:
        if mode not in get_args(LearningMode):
            raise InputError(f"Learning is one of {', '.join(get_args(LearningMode))}.")
        profile = self.ensure()
        with self._catalogue.begin() as db:
            db.execute(update(profiles).where(profiles.c.id == profile.id).values(learning=mode))
