import os
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from threadglass import ConflictError, InputError, StorageError
from threadglass.agent.classroom.sign_in import SignIns
from threadglass.agent.storage.sqlite.backups import Backups
from threadglass.agent.upkeep.scheduler import Scheduler

from ..support.fake_ollama import Gate
from ..support.reading import texts, wait_for_words


def said(open_workspace, **overrides):
    with open_workspace(**overrides) as workspace:
        return texts(workspace.user("alice").thread("user-session-1").messages())


def test_a_backup_in_mid_turn_restores_and_what_it_replaced_is_kept(
    workspace, alice, thread, ollama, home, tmp_path, open_workspace
):
    thread.send("one")
    ollama.will("half", gate := Gate())
    wait_for_words(thread.start("two"), 1)
    thread.start("three")
    backups, file = Backups(home), tmp_path / "my backup?.db"
    backups.write(file)
    assert file.stat().st_mode & 0o077 == 0
    with pytest.raises(InputError, match="exists already"):
        backups.write(file)
    with pytest.raises(ConflictError, match="in use"):
        backups.restore(file)
    gate.set()
    thread.send("four")
    workspace.close()

    replaced = backups.restore(file)
    assert said(open_workspace) == ["one", "You said: one", "two", "three"]
    backups.restore(replaced)
    assert said(open_workspace)[::2] == ["one", "two", "three", "four"]
    Backups(tmp_path / "elsewhere").restore(file)
    assert said(open_workspace, home=tmp_path / "elsewhere")[0] == "one"


def test_a_bad_backup_changes_nothing_and_a_good_one_mends_damage(
    workspace, thread, home, tmp_path, open_workspace
):
    thread.send("one")
    workspace.close()
    backups, database = Backups(home), home / "threadglass.db"
    good, before = backups.take("manual").read_bytes(), database.read_bytes()

    def changed(statement):
        (file := tmp_path / "changed.db").write_bytes(good)
        with closing(sqlite3.connect(file)) as db, db:
            db.execute(statement)
        return file.read_bytes()

    for content, cause in [
        (b"", "not a sound"),
        (b"some text" * 200, "not a database"),
        (good[: len(good) // 2], "not a sound"),
        (good[:-8192] + b"\xff" * 8192, "not a sound"),
        (changed("DROP TABLE checkpoints"), "no such table"),
        (changed("UPDATE alembic_version SET version_num = '9999'"), "newer"),
    ]:
        (tmp_path / "bad.db").write_bytes(content)
        with pytest.raises(StorageError, match=cause):
            backups.restore(tmp_path / "bad.db")
        assert (database.read_bytes(), len(backups.list())) == (before, 1)

    database.write_bytes(b"ruined" * 999)
    assert backups.restore(backups.list()[0]).read_bytes() == b"ruined" * 999
    assert said(open_workspace)[0] == "one"


def test_daily_backups_rotate_and_retention_is_opt_in(open_workspace, home):
    workspace, backups = open_workspace(backups=2), Backups(home)
    Scheduler(workspace).run_tasks()
    assert backups.list() == []  # there was nothing to keep
    thread = workspace.user("alice").thread("t")
    thread.send("hi")
    workspace.tables.threads.change(thread.record(), updated_at=1)
    manual, made = backups.take("manual"), []
    for day in (3, 2, 1):
        for _ in range(2):
            Scheduler(workspace).run_tasks()
        made.append(backups.list("daily")[0].rename(backups.folder / f"daily-{day}.db"))
        os.utime(made[-1], (time.time() - day * 86_401,) * 2)
    assert backups.list() == [manual, made[2], made[1]]
    assert thread.record()

    Scheduler(open_workspace(retention="90d", backups=0)).run_tasks()
    assert (thread.record(), len(backups.list())) == (None, 3)


@pytest.mark.parametrize("days_ahead", [[400, *range(-6, 0)], range(400, 407)])
def test_a_wrong_clock_neither_repeats_a_backup_nor_costs_the_week(thread, home, days_ahead):
    thread.send("hi")
    backups = Backups(home)
    first = backups.take("manual")
    for day in days_ahead:
        (file := backups.folder / f"daily-{day}.db").write_bytes(first.read_bytes())
        os.utime(file, (time.time() + day * 86_401,) * 2)
    before = set(backups.list())
    for _ in range(4):
        backups.take_daily(7)
    assert before < set(backups.list())
    assert len(backups.list()) == len(before) + 1


def test_restore_takes_a_listed_name_and_no_lock_file_stays(
    workspace, thread, home, open_workspace
):
    thread.send("one")
    token = (door := SignIns(workspace)).admit_teacher(door.secret, address="")
    name = Backups(home).take("manual").name
    thread.send("two")
    workspace.close()
    Backups(home).restore(Path(name))
    for left in ("open-killed", "0" * 32):
        (home / "locks" / left).touch()
    assert said(open_workspace)[::2] == ["one"]
    assert [*(home / "locks").iterdir()] == []
    assert SignIns(open_workspace()).who(token) is None
