"""After a deletion, gives the space back and takes the deleted words off the disk."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import delete, func, insert, select

from ..errors import StorageError
from .backend import Backend
from .schema import scrubs


class Scrubber:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._within = threading.local()

    @contextmanager
    def erasing(self) -> Iterator[None]:
        """Scrubs at the end; once, if nested. It is noted first, so a crash cannot skip it."""
        if getattr(self._within, "erasing", False):
            yield
            return
        with self._backend.catalogue.begin() as db:
            note = db.execute(insert(scrubs).returning(scrubs.c.id)).scalar_one()
        self._within.erasing = True
        try:
            yield
        finally:
            self._within.erasing = False
        try:
            self._backend.compact()
        except StorageError as error:
            raise StorageError(
                f"It is deleted, but its words stay in the file until later. {error}"
            ) from error
        with self._backend.catalogue.begin() as db:
            db.execute(delete(scrubs).where(scrubs.c.id == note))

    def catch_up(self) -> None:
        """Whatever a crash or a fault left undone."""
        with self._backend.catalogue.connect() as db:
            last = db.scalar(select(func.max(scrubs.c.id)))
        if last is not None:
            with suppress(StorageError):  # the note stays
                self._backend.compact()
                with self._backend.catalogue.begin() as db:
                    db.execute(delete(scrubs).where(scrubs.c.id <= last))
