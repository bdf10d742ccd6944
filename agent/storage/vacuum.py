"""After a deletion, frees the space and removes the deleted words from the disk.

That holds up other writers for moments. So a shared server leaves it to the scheduler, which runs
each minute. A row in `scrubs` notes that it is due.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import delete, func, insert, select

from ..errors import StorageError
from .backend import Backend
from .error_messages import translate_errors
from .schema import scrubs


class Vacuum:
    def __init__(self, backend: Backend, *, deferred: bool) -> None:
        self._backend = backend
        self._deferred = deferred
        self.listeners: list[Callable[[], None]] = []  # told that something is being erased
        self._within = threading.local()

    @contextmanager
    def erasing(self, *, at_once: bool = False) -> Iterator[None]:
        """Blocks that are nested count as one."""
        if getattr(self._within, "erasing", False):
            yield
            return
        self._note()  # in case of a crash
        for listener in self.listeners:
            listener()
        self._within.erasing = True
        try:
            yield
        finally:
            self._within.erasing = False
        self._note()  # another process may have compacted, and removed the first note, meanwhile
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
        with translate_errors(), self._backend.lock("scrub"):
            if last := self._last_note():  # else whoever we waited for has done it
                self._backend.compact()
                self._backend.catalogue.write(delete(scrubs).where(scrubs.c.id <= last))

    def _note(self) -> None:
        self._backend.catalogue.write(insert(scrubs))

    def _last_note(self) -> int | None:
        return self._backend.catalogue.scalar(select(func.max(scrubs.c.id))) or None
