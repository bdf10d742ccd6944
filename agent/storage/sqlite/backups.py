"""Copies of a SQLite database, each a whole database in one file. Postgres has its own tools."""

import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from ...errors import ConflictError, InputError, StorageError
from ..error_messages import translate_errors
from ..migrations import refuse_newer
from . import data_folder

DRAFT = ".unfinished-"
DAY = 24 * 3600
FOR_POSTGRES = (
    "Postgres has its own tools. Back up with: pg_dump --format=custom --file=FILE ADDRESS. "
    "Restore into an empty database with: pg_restore --single-transaction --dbname=ADDRESS FILE."
)


class Backups:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._database = home / data_folder.DATABASE
        self.folder = home / "backups"

    def write(self, target: Path) -> None:
        """The database as it was at one moment, even while turns go on."""
        if not self._database.is_file():
            raise InputError(f"There is no database in {self._home} yet.")
        if target.exists():
            raise InputError(f"{target} exists already. Choose another name.")
        if not target.parent.is_dir():
            raise InputError(f"There is no folder {target.parent}.")
        with (
            translate_errors(),
            _becoming(target) as draft,
            closing(data_folder.connect(self._database)) as db,
        ):
            db.execute("VACUUM INTO ?", [str(draft)])

    def take(self, kind: str) -> Path:
        """A backup in the backups folder, named by its kind and time."""
        with translate_errors(), data_folder.lock(self._home, "backups"):
            self.write(target := self._new_name(kind))
        return target

    def take_daily(self, keep: int) -> None:
        """Does nothing if there is one from the last day. Backups dated in the future may be right
        and this clock wrong, so they are counted separately."""
        with translate_errors(), data_folder.lock(self._home, "daily backup"):
            if all(abs(_age(file)) >= DAY for file in self.list("daily")):
                self.take("daily")
            later = [file for file in self.list("daily") if _age(file) <= -DAY]
            others = [file for file in self.list("daily") if file not in later]
            for file in (*later[:-keep], *others[keep:]):
                file.unlink()

    def list(self, kind: str = "") -> list[Path]:
        """Newest first. It also removes unfinished backups, which a crash leaves hidden."""
        if drafts := [*self._home.glob(f"{DRAFT}*"), *self.folder.glob(f"{DRAFT}*")]:
            with suppress(OSError), data_folder.lock(self._home, "backups").acquire(blocking=False):
                for draft in drafts:
                    shutil.rmtree(draft)
        files = self.folder.glob(f"{kind}*.db")
        return sorted(files, key=lambda file: file.stat().st_mtime, reverse=True)

    def restore(self, source: Path) -> Path | None:
        """Takes a path, or a name as `list` gives it. Returns where the old database is kept."""
        if not source.exists() and (self.folder / source).is_file():
            source = self.folder / source
        with translate_errors():
            existed = data_folder.prepare(self._home).stat().st_size > 0
            with data_folder.lock(self._home, "set-up"), data_folder.lock(self._home, "backups"):
                if data_folder.is_in_use(self._home):
                    raise ConflictError("The database is in use. Stop the app, and try again.")
                with _becoming(self._database) as draft:
                    _copy_verified(source, draft)
                    return self._set_aside() if existed else None

    def _set_aside(self) -> Path:
        """Byte for byte, since it may be damaged. Its WAL must not meet the new file."""
        with suppress(sqlite3.Error), closing(data_folder.connect(self._database)) as db:
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        kept = self._new_name("replaced")
        with _becoming(kept) as draft:
            shutil.copyfile(self._database, draft)
        for side in ("-wal", "-shm"):
            with suppress(FileNotFoundError):
                Path(f"{self._database}{side}").replace(f"{kept}{side}")
        return kept

    def _new_name(self, kind: str) -> Path:
        self.folder.mkdir(mode=0o700, exist_ok=True)
        while (file := self.folder / f"{kind}-{time.strftime('%Y-%m-%d-%H%M%S')}.db").exists():
            time.sleep(0.2)
        return file


def _age(file: Path) -> float:
    return time.time() - file.stat().st_mtime


def read_only(file: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", uri=True)


def _copy_verified(source: Path, draft: Path) -> None:
    if not source.is_file():
        raise InputError(f"There is no file {source}.")
    try:
        # Not a plain copy: the file may have a WAL beside it.
        with closing(read_only(source)) as original, closing(sqlite3.connect(draft)) as copy:
            original.backup(copy)
            verdict = copy.execute("PRAGMA integrity_check(1)").fetchone()[0]
            if verdict == "ok":
                copy.execute("SELECT 1 FROM threads, checkpoints, store LIMIT 1")
                [version] = copy.execute("SELECT max(version_num) FROM alembic_version").fetchone()
                refuse_newer(version)
                # Sign-ins that have ended since must not come back. Format 1 has none.
                if copy.execute("SELECT 1 FROM sqlite_master WHERE name = 'sign_ins'").fetchone():
                    copy.executescript("DELETE FROM sign_ins")
                return
    except sqlite3.Error as error:
        verdict = str(error)
    cause = verdict.splitlines()[-1]
    raise StorageError(
        f"{source} is not a sound Threadglass backup ({cause}). Nothing was changed."
    )


@contextmanager
def _becoming(target: Path) -> Iterator[Path]:
    """A private file that takes the target's name only once it is whole and on the disk."""
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=DRAFT) as drafts:
        (draft := Path(drafts) / "draft").touch(mode=0o600)
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        draft.replace(target)
