"""Each class is a tenant of its own. Only one is open at a time."""

import time
from dataclasses import dataclass
from itertools import count

from sqlalchemy import insert, select, update

from ..accounts.profiles import Tenant
from ..errors import ConflictError, NotFoundError
from ..lessons.demo_data import DEMO_TENANT
from ..storage.schema import classes, sign_ins, tenants
from ..stored_data import DEFAULT_TENANT
from ..workspace.workspace import Workspace
from .codes import new_code
from .sign_out import end_sign_ins

RESERVED = {DEFAULT_TENANT, DEMO_TENANT}
_NEWEST_FIRST = select(classes).order_by(classes.c.opened_at.desc())
OPEN_TENANT = _NEWEST_FIRST.with_only_columns(classes.c.tenant).limit(1).scalar_subquery()


@dataclass(frozen=True)
class Class:
    id: int
    tenant: int
    name: str  # also the tenant's name
    code: str
    opened_at: float


class Classes:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._catalogue = workspace.backend.catalogue

    def all(self) -> list[Class]:
        """The open one first."""
        return [Class(*row) for row in self._catalogue.rows(_NEWEST_FIRST)]

    def current(self) -> Class:
        if not self.all():
            with self._workspace.exclusive("first class"):
                return next(iter(self.all()), None) or self.start(self.free_name())
        return self.all()[0]

    def free_name(self) -> str:
        taken = set(self._workspace.tenants())
        return next(name for number in count(1) if (name := f"class-{number}") not in taken)

    def start(self, name: str) -> Class:
        """Students of the class before are signed out, and cannot sign in. Their data stays."""
        tenant = self._workspace.tenant(name)
        with self._workspace.exclusive("classes"):
            if tenant.label() or tenant.name.lower() in RESERVED:
                raise ConflictError(f"The name {tenant.name} is taken. Choose another.")
            return self._open(tenant)

    def earlier(self) -> list[str]:
        """Those that can be reopened. Any tenant can, since a class may have been imported."""
        known = {each.name.lower(): each.name for each in self.all()}
        others = {*self._workspace.tenants()} - RESERVED - {self.current().name.lower()}
        return sorted(known.get(name, name) for name in others)

    def reopen(self, name: str) -> Class:
        with self._workspace.exclusive("classes"):
            if name.lower() not in map(str.lower, self.earlier()):
                raise NotFoundError(f"There is no earlier class called {name}.")
            return self._open(self._workspace.tenant(name))

    def renew_code(self) -> None:
        """Whoever is signed in stays so."""
        this = update(classes).where(classes.c.id == self.current().id)
        self._catalogue.write(this.values(code=new_code(3, 3)))

    def _open(self, tenant: Tenant) -> Class:
        tenant.ensure()
        # The class that was opened last is the open one, even if this clock is behind.
        now = {"opened_at": max([time.time(), *(each.opened_at + 1 for each in self.all())])}
        with self._catalogue.begin() as db:
            end_sign_ins(db, "class", sign_ins.c.student.is_not(None))
            id_ = db.scalar(select(tenants.c.id).where(tenant.is_this))
            if not db.execute(update(classes).where(classes.c.tenant == id_), now).rowcount:
                row = {"tenant": id_, "name": tenant.name, "code": new_code(3, 3)}
                db.execute(insert(classes), row | now)
        return self.all()[0]
