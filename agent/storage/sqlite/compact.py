"""After a deletion: gives the space back, and removes the deleted words from the disk.

`secure_delete` has wiped the rows. Their words are then still in the search index, in the unused
parts of pages, and in the WAL.
"""

import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from io import FileIO
from pathlib import Path

from ...errors import StorageError
from ..error_messages import LOCKED, translate_errors
from . import data_folder, unused_space

INCREMENTAL = 2  # a value of auto_vacuum
PAGES_AT_ONCE = 200  # other writers get their turn in between
# Some versions of SQLite add two levels with each merge, and past 2,000 call the index corrupt.
MAX_LEVELS = 500


def compact(path: Path, file: FileIO) -> None:
    """One at a time, in all processes."""
    with translate_errors(), closing(data_folder.connect(path)) as db:
        db.isolation_level = None
        _merge_index(db)
        if _value(db, "page_count") >= unused_space.MAX_PAGES or not frees_pages(db):
            rewrite(db)
        else:
            while _value(db, "freelist_count"):
                db.executescript(f"PRAGMA incremental_vacuum({PAGES_AT_ONCE})")
            _wipe_unused_space(db, path, file)
        _until(lambda: _empty_wal(db))


def frees_pages(db: sqlite3.Connection) -> bool:
    return _value(db, "auto_vacuum") == INCREMENTAL


def rewrite(db: sqlite3.Connection) -> None:
    """The whole file. It is needed once, for a file that cannot yet give single pages back."""
    db.executescript("PRAGMA auto_vacuum=INCREMENTAL; VACUUM")


def _merge_index(db: sqlite3.Connection) -> None:
    """The index keeps a deleted word until all of its parts are merged into one."""
    if _levels(db) > MAX_LEVELS:
        db.executescript("INSERT INTO said_index(said_index) VALUES ('rebuild')")
        return
    pages = -PAGES_AT_ONCE  # a negative number begins that, and a positive one goes on with it
    while True:
        before = db.total_changes
        db.executescript(f"INSERT INTO said_index(said_index, rank) VALUES ('merge', {pages})")
        if db.total_changes - before < 2:
            return
        pages = PAGES_AT_ONCE


def _levels(db: sqlite3.Connection) -> int:
    """From FTS5's structure record, in which it is a varint after four bytes."""
    [record] = db.execute("SELECT block FROM said_index_data WHERE id = 10").fetchone()
    return int((record[4] - 128) * 128 + record[5] if record[4] >= 128 else record[4])


def _wipe_unused_space(db: sqlite3.Connection, path: Path, file: FileIO) -> None:
    def hold_still() -> bool:
        """With the write lock and an empty WAL, the file is the whole database."""
        _empty_wal(db)
        db.execute("BEGIN IMMEDIATE")
        if Path(f"{path}-wal").stat().st_size:
            db.execute("ROLLBACK")
        return db.in_transaction

    _until(lambda: _empty_wal(db))
    # What is left behind in a page from now on is a copy of a row that has not been deleted.
    if pages := unused_space.pages_with_leftovers(file, size := _value(db, "page_size")):
        _until(hold_still)
        unused_space.wipe(file, size, pages)
        # Any commit makes other connections drop their cached pages, which they could write back.
        db.execute(f"PRAGMA user_version = {(_value(db, 'user_version') + 1) % 2**31}")
        db.execute("COMMIT")


def _empty_wal(db: sqlite3.Connection) -> bool:
    """It does not wait for a checkpoint that another connection has begun."""
    return not _value(db, "wal_checkpoint(TRUNCATE)")


def _until(succeeds: Callable[[], bool]) -> None:
    deadline = time.monotonic() + data_folder.BUSY_SECONDS
    while not succeeds():
        if time.monotonic() > deadline:
            raise StorageError(LOCKED)
        time.sleep(0.01)


def _value(db: sqlite3.Connection, pragma: str) -> int:
    return int(db.execute(f"PRAGMA {pragma}").fetchone()[0])
