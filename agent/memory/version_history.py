"""Every version of every memory, in the catalogue. LangGraph's store holds only the newest."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Row,
    and_,
    bindparam,
    delete,
    func,
    insert,
    or_,
    select,
    true,
    update,
)
from sqlalchemy.exc import IntegrityError

from ..accounts.keys import Namespace
from ..errors import ConflictError
from ..storage.catalogue import Catalogue
from ..storage.schema import memory_vectors, memory_versions
from ..text.keywords import fingerprint
from .memory import Memory, Origin, Source, Status

column = memory_versions.c
_NOT_ERASED = column.gist != ""  # `gist` is the fingerprint of the words
_SAME_MEMORY = (column.owner == bindparam("of_owner"), column.id == bindparam("of_id"))


_UPDATE = update(memory_versions).where(*_SAME_MEMORY)
_CLOCK = select(func.max(column.seq)).where(column.owner == bindparam("owner"))


def dotted(namespace: Namespace) -> str:
    return ".".join(namespace)


def under(field: ColumnElement[str], namespace: Namespace) -> ColumnElement[bool]:
    """Whole labels only, so that `al` never matches `alice`. LIKE would ignore case."""
    start = dotted(namespace) + "."
    return or_(field == dotted(namespace), func.substr(field, 1, len(start)) == start)


class VersionHistory:
    """Each query names its owner: a user's namespace, or a tenant's knowledge."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue

    def append(self, versions: Sequence[Memory]) -> None:
        """All or none. Two writers of the same version collide here, and one is refused."""
        try:
            with self.catalogue.begin() as db:
                if later := _ids([memory for memory in versions if memory.version > 1]):
                    db.execute(_UPDATE.values(status=None), later)
                    _drop_vectors(db, later)
                db.execute(insert(memory_versions), [_row(memory) for memory in versions])
        except IntegrityError:
            raise ConflictError(
                "This memory was changed elsewhere in the meantime. Nothing was saved."
            ) from None

    def blank(self, memories: Sequence[Memory]) -> None:
        self.catalogue.write(_UPDATE.values(value=None, quote=None, gist=""), _ids(memories))

    def remove_all(self, owner: Namespace) -> None:
        with self.catalogue.begin() as db:
            for table in (memory_versions, memory_vectors):
                db.execute(delete(table).where(table.c.owner == dotted(owner)))

    def unstored(self) -> list[tuple[Namespace, str]]:
        """The places in the store that recent changes touch, the places moved from included."""
        other = memory_versions.alias()
        query = (
            select(other.c.namespace, other.c.key)
            .join(memory_versions, and_(column.owner == other.c.owner, column.id == other.c.id))
            .where(column.stored.is_(False))
            .distinct()
        )
        return [(tuple(namespace.split(".")), key) for namespace, key in self.catalogue.rows(query)]

    def mark_stored(self) -> None:
        unstored = update(memory_versions).where(column.stored.is_(False))
        self.catalogue.write(unstored.values(stored=True))

    def newest(self, owner: Namespace, field: str, values: Collection[str]) -> list[Memory]:
        """The newest version of each memory whose id, key or gist is among `values`."""
        wanted = list(values)
        return [
            memory
            for start in range(0, len(wanted), 500)
            for memory in self._find(owner, column[field].in_(wanted[start : start + 500]))
            if memory.status
        ]

    def versions(self, owner: Namespace, memory_id: str) -> list[Memory]:
        return self._find(owner, column.id == memory_id)

    def ever_said(self, owner: Namespace, text: str) -> set[str]:
        return {memory.id for memory in self._find(owner, column.gist == fingerprint(text))}

    def from_messages(self, owner: Namespace, message_ids: Collection[str]) -> list[Memory]:
        return self._find(owner, column.message_id.in_(message_ids))

    def deleted_since(self, owner: Namespace, moment: float) -> list[Memory]:
        return self._find(owner, and_(column.status == "deleted", column.updated_at > moment))

    def everything(self, owner: Namespace) -> list[Memory]:
        return self._find(owner, true())

    def from_thread(self, owner: Namespace, thread_id: str) -> list[Memory]:
        return self._find(owner, column.thread_id == thread_id)

    def live_at(self, owner: Namespace, moment: float, limit: int | None) -> list[Memory]:
        later = memory_versions.alias().c
        replaced = select(later.seq).where(
            later.owner == column.owner,
            later.id == column.id,
            later.version == column.version + 1,
            later.updated_at <= moment,
        )
        query = select(memory_versions).where(
            column.owner == dotted(owner),
            column.updated_at <= moment,
            column.action.not_in(["proposed", "merged", "deleted"]),
            ~replaced.exists(),
        )
        return self._last_changed(query, limit)

    def page(
        self, owner: Namespace, status: Status, namespace: Namespace, limit: int | None, offset: int
    ) -> list[Memory]:
        query = select(memory_versions).where(*_with_status(owner, status)).offset(offset)
        if namespace != owner:
            query = query.where(under(column.namespace, namespace))
        return self._last_changed(query, limit)

    def counts(self, owner: Namespace, status: Status) -> dict[Namespace, int]:
        query = select(column.namespace, func.count()).where(*_with_status(owner, status))
        rows = self.catalogue.rows(query.group_by(column.namespace))
        return {tuple(namespace.split(".")): count for namespace, count in rows}

    def clock(self, owner: Namespace) -> int:
        """Grows with each change, whichever process made it."""
        return self.catalogue.scalar(_CLOCK, {"owner": dotted(owner)}) or 0

    def changes(self, owner: Namespace, after: int) -> list[Memory]:
        return [memory for memory in self._find(owner, column.seq > after) if memory.status]

    def owners(self, prefix: Namespace) -> list[Namespace]:
        query = select(column.owner).distinct()
        query = query.where(under(column.owner, prefix)) if prefix else query
        return [tuple(owner.split(".")) for owner in self.catalogue.scalars(query)]

    def _last_changed(self, query: Any, limit: int | None) -> list[Memory]:
        return [*map(_memory, self.catalogue.rows(query.order_by(column.seq.desc()).limit(limit)))]

    def _find(self, owner: Namespace, condition: ColumnElement[bool]) -> list[Memory]:
        query = select(memory_versions).where(column.owner == dotted(owner), condition)
        # Sorted here: ORDER BY would tempt SQLite to walk all of the owner's rows.
        return [_memory(row) for row in sorted(self.catalogue.rows(query), key=lambda row: row.seq)]


def _with_status(owner: Namespace, status: Status) -> list[ColumnElement[bool]]:
    conditions = [column.owner == dotted(owner), column.status == status]
    return [*conditions, _NOT_ERASED] if status == "deleted" else conditions


def _ids(memories: Iterable[Memory]) -> list[dict[str, str]]:
    return [{"of_owner": dotted(memory.owner), "of_id": memory.id} for memory in memories]


def _drop_vectors(db: Connection, ids: list[dict[str, str]]) -> None:
    vector = memory_vectors.c
    same = (vector.owner == bindparam("of_owner"), vector.id == bindparam("of_id"))
    db.execute(delete(memory_vectors).where(*same), ids)


_PLAIN = (
    *("id", "key", "value", "created_at", "updated_at"),
    *("version", "action", "status", "pinned", "replaces"),
)


def _row(memory: Memory) -> dict[str, Any]:
    return {
        **{name: getattr(memory, name) for name in _PLAIN},
        **vars(memory.source),
        "owner": dotted(memory.owner),
        "namespace": dotted(memory.namespace),
        "origin": vars(memory.origin),
        "gist": fingerprint(memory.text) if memory.value else "",
        "stored": False,
    }


def _memory(row: Row[Any]) -> Memory:
    return Memory(
        **{name: getattr(row, name) for name in _PLAIN},
        namespace=tuple(row.namespace.split(".")),
        source=Source(row.author, row.thread_id, row.message_id, row.quote),
        origin=Origin(**row.origin),
    )
