"""After a deletion, gives the space back and takes the deleted words off the disk.

That rewrites the database, and nobody can write meanwhile. So on a shared server, where anyone can
delete at any time, it is left to the janitor's next round.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import delete, func, insert, select

from ..errors import StorageError
from .backend import Backend
from .schema import scrubs


class Vacuum:
    def __init__(self, backend: Backend, *, deferred: bool) -> None:
        self._backend = backend
        self._deferred = deferred
        self._within = threading.local()

    @contextmanager
    def erasing(self, *, at_once: bool = False) -> Iterator[None]:
        """Blocks that are nested count as one."""
        if getattr(self._within, "erasing", False):
            yield
            return
        self._note()  # in case of a crash
        self._within.erasing = True
        try:
            yield
        finally:
            self._within.erasing = False
        self._note()  # in case a scrub took the first note before we were done
        if at_once or not self._deferred:
            try:
                self._compact()
            except StorageError as error:
                raise StorageError(
                    f"It is deleted, but its words stay in the file until later. {error}"
                ) from error

    def catch_up(self) -> None:
        with suppress(StorageError):  # the notes stay
            if self._last_note():
                self._compact()

    def _compact(self) -> None:
        with self._backend.holding("scrub"):
            if last := self._last_note():  # else whoever we waited for has done it
                self._backend.compact()
                self._backend.catalogue.write(delete(scrubs).where(scrubs.c.id <= last))

    def _note(self) -> None:
        self._backend.catalogue.write(insert(scrubs))

    def _last_note(self) -> int | None:
        last: int | None = self._backend.catalogue.scalar(select(func.max(scrubs.c.id)))
        return last
