"""Each class is a tenant that was new when it began. Only one is open at a time."""

import time
from dataclasses import dataclass
from itertools import count

from sqlalchemy import insert, select, update

from ..demo import DEMO_TENANT
from ..errors import ConflictError
from ..storage.schema import classes, tenants
from ..workspace import DEFAULT_TENANT, Workspace
from .codes import new_code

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
        with self._catalogue.connect() as db:
            return [Class(*row) for row in db.execute(_NEWEST_FIRST)]

    def current(self) -> Class:
        if not self.all():
            with self._workspace.alone("first class"):
                return next(iter(self.all()), None) or self.start(self.free_name())
        return self.all()[0]

    def free_name(self) -> str:
        taken = set(self._workspace.tenants())
        return next(name for number in count(1) if (name := f"class-{number}") not in taken)

    def start(self, name: str) -> Class:
        """Students of the class before can no longer sign in. Their data stays."""
        tenant = self._workspace.tenant(name)
        with self._workspace.alone("classes"):
            # In a tenant that exists, a student could take the name of someone's own profile.
            if tenant.label() or tenant.name.lower() in (DEFAULT_TENANT, DEMO_TENANT):
                raise ConflictError(f"The name {tenant.name} is taken. Choose another.")
            tenant.ensure()
            row = {"name": tenant.name, "code": new_code(3, 3), "opened_at": self._next_moment()}
            with self._catalogue.begin() as db:
                id_ = db.scalar(select(tenants.c.id).where(tenant.is_this))
                db.execute(insert(classes), row | {"tenant": id_})
        return self.all()[0]

    def reopen(self, earlier: Class) -> None:
        self._change(earlier, opened_at=self._next_moment())

    def renew_code(self) -> None:
        """Whoever is signed in stays so."""
        self._change(self.current(), code=new_code(3, 3))

    def _change(self, which: Class, **values: object) -> None:
        with self._catalogue.begin() as db:
            db.execute(update(classes).where(classes.c.id == which.id), values)

    def _next_moment(self) -> float:
        """Later than the open class's, even if a clock is behind."""
        return max([time.time(), *(each.opened_at + 1 for each in self.all()[:1])])
