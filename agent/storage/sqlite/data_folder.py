"""The data folder: the database file, and the locks by which processes take turns with it."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path

from filelock import FileLock

DATABASE = "threadglass.db"
BUSY_SECONDS = 20
PRESENT = "open-"
PRAGMAS = """
    PRAGMA page_size=8192;  -- for a new file: our rows would waste a sixth of a smaller page
    PRAGMA wal_autocheckpoint=256;
    PRAGMA journal_size_limit=2200000;
    PRAGMA foreign_keys=ON;
    PRAGMA secure_delete=ON;
"""
SIZE = (
    "SELECT (page_count - freelist_count) * page_size "
    "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
)


def prepare(home: Path) -> Path:
    """The database file, which only its owner can read."""
    path = home / DATABASE
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    (home / "locks").mkdir(mode=0o700, exist_ok=True)
    if not path.exists():
        path.touch(mode=0o600)  # SQLite gives its side files the same mode
    return path


def connect(path: Path, kind: type[sqlite3.Connection] = sqlite3.Connection) -> sqlite3.Connection:
    # A transaction that began by reading would fail at once, instead of waiting its turn.
    connection = sqlite3.connect(
        path,
        timeout=BUSY_SECONDS,
        isolation_level="IMMEDIATE",
        check_same_thread=False,
        factory=kind,
    )
    connection.executescript(PRAGMAS)
    return connection


class _Lock(FileLock):
    def release(self, force: bool = False) -> None:
        """Removes the lock's file first. A waiting process notices that, and tries again."""
        if self.is_locked and (force or self.lock_counter == 1):
            with suppress(OSError):  # Windows removes no open file
                Path(self.lock_file).unlink()
        super().release(force)


def lock(home: Path, name: str) -> FileLock:
    # A thread's key can hold any character, and says whose the thread is.
    file = name if name.startswith(PRESENT) and "/" not in name else _digest(name)
    return _lock_at(home / "locks" / file)


@contextmanager
def present(home: Path, id_: str) -> Iterator[str]:
    """Holds a lock of this process's own, and yields its name."""
    if not is_in_use(home):
        for file in (home / "locks").iterdir():  # killed processes have left these
            _is_held(file)
    with lock(home, PRESENT + id_):
        yield PRESENT + id_


def is_in_use(home: Path) -> bool:
    return any(map(_is_held, (home / "locks").glob(f"{PRESENT}*")))


def _is_held(file: Path) -> bool:
    try:
        with _lock_at(file).acquire(blocking=False):
            return False
    except TimeoutError:
        return True


def _lock_at(file: Path) -> FileLock:
    return _Lock(file, thread_local=False, mode=0o600, poll_interval=0.005)


def _digest(name: str) -> str:
    return sha256(name.encode()).hexdigest()[:32]
