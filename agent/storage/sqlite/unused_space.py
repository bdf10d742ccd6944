"""Zeroes the unused middle of the pages of a SQLite file.

`secure_delete` wipes a row where it is. But when SQLite rearranges a page, it can leave an old copy
of a row between the page's list of cells and the cells themselves. Only VACUUM clears that, and it
rewrites the whole file. SQLite never reads those bytes, so here they are overwritten in place.
The layout is that of "B-tree Pages" in SQLite's description of its file format.
"""

import os
import struct
import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import FileIO
from pathlib import Path

HEADER_SIZES = {2: 12, 5: 12, 10: 8, 13: 8}  # by a page's first byte; other pages have 0 there
MAX_PAGES = 2**24  # past that, other pages can begin with those bytes too
LOCK_BYTE = 2**30  # the page that has it is never used

_lock = threading.Lock()
_files: dict[tuple[int, int], FileIO] = {}
_users = Counter[tuple[int, int]]()


@contextmanager
def raw_file(path: Path) -> Iterator[FileIO]:
    """A process that closes a file loses all of its locks on it, SQLite's too. So this must outlast
    the connections, and all who have the database open share it."""
    key = (about := path.stat()).st_dev, about.st_ino
    with _lock:
        if key not in _files:
            _files[key] = FileIO(path, "r+")
        _users[key] += 1
    try:
        yield _files[key]
    finally:
        with _lock:
            _users[key] -= 1
            if not _users[key]:
                _files.pop(key).close()


def pages_with_leftovers(file: FileIO, size: int) -> list[int]:
    """Page 1 is the schema. Others may write meanwhile."""
    count = os.fstat(file.fileno()).st_size // size
    return [page for page, _ in _leftovers(file, size, range(2, count + 1))]


def wipe(file: FileIO, size: int, pages: Iterable[int]) -> None:
    """The caller holds the write lock, and the WAL is empty."""
    for page, middle in [*_leftovers(file, size, pages)]:
        file.seek((page - 1) * size + middle.start)
        file.write(bytes(len(middle)))
    os.fsync(file.fileno())


def _leftovers(file: FileIO, size: int, pages: Iterable[int]) -> Iterator[tuple[int, range]]:
    lock_page = LOCK_BYTE // size + 1
    for page in pages:
        # With auto_vacuum, maps of pointers come at fixed places, and begin with the same bytes.
        last_map = page - (page - 2) % (size // 5 + 1)
        if page in (lock_page, last_map + (last_map == lock_page)):
            continue
        file.seek((page - 1) * size)
        if len(data := file.read(size)) == size and (header := HEADER_SIZES.get(data[0])):
            cells, content = struct.unpack_from(">HH", data, 3)
            start, end = header + 2 * cells, content or 65536
            if start < end <= size and data[start:end] != bytes(end - start):
                yield page, range(start, end)
