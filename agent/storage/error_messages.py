"""What to say when the database fails, whichever library noticed."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Engine, event
from sqlalchemy.engine import ExceptionContext

from ..errors import StorageError

SAFE = "Nothing that was saved is lost."
FULL = f"The disk that holds the database is full. Free some space, and try again. {SAFE}"
READ_ONLY = f"The database is read-only. Check its permissions, and those of its folder. {SAFE}"
LOCKED = f"Another program keeps the database locked. Close it, and try again. {SAFE}"
DAMAGED = (
    "The database file is damaged, or is not a database. "
    "Stop the app, and put a backup in its place with the command `restore`."
)
DISK = f"The disk refused to read or write the database. It may be full or failing. {SAFE}"
AWAY = f"Postgres does not answer. Try again once it is back. {SAFE}"

_SQLITE = {
    sqlite3.SQLITE_FULL: FULL,
    sqlite3.SQLITE_READONLY: READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: READ_ONLY,
    sqlite3.SQLITE_BUSY: LOCKED,
    sqlite3.SQLITE_CORRUPT: DAMAGED,
    sqlite3.SQLITE_NOTADB: DAMAGED,
    sqlite3.SQLITE_IOERR: DISK,
}
_POSTGRES = {"53100": FULL, "25006": READ_ONLY, "42501": READ_ONLY, "55P03": LOCKED}
_SYSTEM = {errno.ENOSPC: FULL, errno.EROFS: READ_ONLY, errno.EACCES: READ_ONLY}


def cause_of(error: BaseException | None) -> str | None:
    """None if it is not the storage that failed."""
    if isinstance(error, sqlite3.Error):
        # A failed write is often followed by a failed COMMIT, which says less.
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        return _SQLITE.get(code) or cause_of(error.__context__)
    if hasattr(error, "sqlstate"):  # psycopg's, which is imported only when it is used
        is_away = any(kind.__name__ == "OperationalError" for kind in type(error).__mro__)
        return _POSTGRES.get(getattr(error, "sqlstate", ""), AWAY if is_away else None)
    return _SYSTEM.get(error.errno or 0) if isinstance(error, OSError) else None


@contextmanager
def translate_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if cause := cause_of(error):
            raise StorageError(cause) from error
        raise


def translate_errors_of(engine: Engine) -> None:
    @event.listens_for(engine, "handle_error")
    def explain(context: ExceptionContext) -> StorageError | None:
        cause = None if context.is_pre_ping else cause_of(context.original_exception)
        return StorageError(cause) if cause else None
