"""Every version of every item in a graph's store, with who wrote it."""

import time
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, delete, func, insert, select, update

from ...accounts.keys import Namespace
from ...memory.memory import text_of
from ...memory.version_history import dotted, under
from ...storage.catalogue import Catalogue
from ...storage.schema import profiles, store_writes

column = store_writes.c
_ITEMS = select(
    *(column.seq, column.namespace, column.key, column.value, column.profile, profiles.c.name),
    *(column.thread_id, column.node, column.written_at),
).select_from(store_writes.outerjoin(profiles))
_HAS_VALUE = column.value.is_not(None)


@dataclass(frozen=True)
class StoreItem:
    seq: int
    namespace: Namespace
    key: str
    value: Any  # None for a deletion
    profile: int | None  # whose it is: the user whose run wrote it
    user: str | None
    thread_id: str | None  # None if no run wrote it
    node: str | None
    written_at: float


class StoreHistory:
    """With a `profile`, a method sees only what that user wrote."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue

    def append(self, namespace: Namespace, key: str, **fields: Any) -> None:
        place = {"namespace": dotted(namespace), "key": key}
        older = update(store_writes).filter_by(**place, is_newest=True)
        with self._catalogue.begin() as db:
            db.execute(older.values(is_newest=False, vectors=None))
            now = {"is_newest": True, "written_at": time.time()}
            db.execute(insert(store_writes), place | fields | now)

    def last(self) -> StoreItem | None:
        return next(iter(self._find(column.is_newest, limit=1)), None)

    def clock(self) -> int:
        """Changes with each write."""
        return last.seq if (last := self.last()) else 0

    def versions(
        self, namespace: Namespace, key: str, profile: int | None = None, without: int | None = None
    ) -> list[StoreItem]:
        """The last 50, newest first. `without` leaves one user's out."""
        others = [] if without is None else [column.profile.is_distinct_from(without)]
        return self._find(*_item(namespace, key), *_by(profile), *others, limit=50)

    def items(
        self,
        prefix: Namespace = (),
        *,
        profile: int | None = None,
        at: float | None = None,
        words: str = "",
        limit: int | None = None,
        offset: int = 0,
    ) -> list[StoreItem]:
        """Last written first. With `at`, as the store was at that time."""
        conditions = [_HAS_VALUE, *_by(profile), _was_newest(at)]
        conditions += [under(column.namespace, prefix)] if prefix else []
        if not words:
            return self._find(*conditions, limit=limit, offset=offset)
        wanted = words.casefold().split()
        texts = ((i, f"{i.key} {text_of(i.value)}".casefold()) for i in self._find(*conditions))
        return [item for item, text in texts if all(w in text for w in wanted)][offset:][:limit]

    def namespaces(
        self, profile: int | None = None, at: float | None = None
    ) -> dict[Namespace, int]:
        """How many items each holds directly."""
        query = select(column.namespace, func.count()).group_by(column.namespace)
        rows = self._catalogue.rows(query.where(_was_newest(at), _HAS_VALUE, *_by(profile)))
        return {tuple(namespace.split(".")): count for namespace, count in sorted(rows)}

    def vectors(self, prefix: Namespace) -> dict[tuple[Namespace, str], bytes]:
        query = select(column.namespace, column.key, column.vectors)
        query = query.where(column.is_newest, column.vectors.is_not(None))
        query = query.where(under(column.namespace, prefix)) if prefix else query
        rows = self._catalogue.rows(query)
        return {(tuple(namespace.split(".")), key): data for namespace, key, data in rows}

    def set_vectors(self, namespace: Namespace, key: str, data: bytes) -> None:
        newest = update(store_writes).where(*_item(namespace, key), column.is_newest)
        self._catalogue.write(newest.values(vectors=data))

    def remove_all_by(self, profile: int) -> None:
        self._catalogue.write(delete(store_writes).filter_by(profile=profile))

    def _find(self, *conditions: Any, limit: int | None = None, offset: int = 0) -> list[StoreItem]:
        query = _ITEMS.where(*conditions).order_by(column.seq.desc()).limit(limit).offset(offset)
        rows = self._catalogue.rows(query)
        return [
            StoreItem(seq, tuple(namespace.split(".")), *rest) for seq, namespace, *rest in rows
        ]


def _item(namespace: Namespace, key: str) -> tuple[ColumnElement[bool], ...]:
    return column.namespace == dotted(namespace), column.key == key


def _by(profile: int | None) -> list[ColumnElement[bool]]:
    return [] if profile is None else [column.profile == profile]


def _was_newest(moment: float | None) -> ColumnElement[bool]:
    if moment is None:
        return column.is_newest
    later = store_writes.alias().c
    same = later.namespace == column.namespace, later.key == column.key, later.seq > column.seq
    replaced = select(later.seq).where(*same, later.written_at <= moment).exists()
    return (column.written_at <= moment) & ~replaced
