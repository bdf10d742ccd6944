"""Saved embeddings, as plain bytes, so that SQLite needs no extension."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy import LargeBinary, bindparam, delete, insert, literal, select

from ...accounts.keys import Namespace
from ...models.embedders.base import Scores
from ...storage.catalogue import Catalogue
from ...storage.schema import memory_vectors, memory_versions
from ..memory import Memory
from ..version_history import dotted

saved, version = memory_vectors.c, memory_versions.c


class Vectors:
    """Only this embedder's vectors are loaded, so changing it re-indexes everything."""

    def __init__(self, catalogue: Catalogue, embedder: str) -> None:
        self._catalogue = catalogue
        self._embedder = embedder

    def load(self, owner: Namespace) -> list[tuple[str, int, Scores]]:
        mine = saved.owner == dotted(owner), saved.embedder == self._embedder
        rows = self._catalogue.rows(select(saved.id, saved.version, saved.vector).where(*mine))
        return [(id_, number, np.frombuffer(vector, "<f4")) for id_, number, vector in rows]

    def save(self, owner: Namespace, memories: Sequence[Memory], vectors: Scores) -> None:
        # A memory that was deleted while it was being embedded must leave no vector behind.
        new = literal(self._embedder), bindparam("bytes", type_=LargeBinary)
        still_live = select(version.owner, version.id, version.version, *new).where(
            version.owner == dotted(owner),
            version.id == bindparam("of_id"),
            version.version == bindparam("of_version"),
            version.status == "live",
        )
        rows = [
            {"of_id": memory.id, "of_version": memory.version, "bytes": v.astype("<f4").tobytes()}
            for memory, v in zip(memories, vectors, strict=True)
        ]
        with self._catalogue.begin() as db:
            old = (saved.owner == dotted(owner), saved.id.in_([memory.id for memory in memories]))
            db.execute(delete(memory_vectors).where(*old))
            db.execute(insert(memory_vectors).from_select(list(saved), still_live), rows)
