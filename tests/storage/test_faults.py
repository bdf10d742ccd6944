"""The system really refuses here. Each fault is named, and what was saved is there afterwards."""

import os
import resource
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from threadglass import StorageError
from threadglass.agent.storage.error_messages import FULL, cause_of
from threadglass.agent.storage.sqlite import data_folder

from ..support.app import ROOT
from ..support.fake_ollama import Gate
from ..support.reading import texts, wait_for_words

CHAT = [sys.executable, "-m", "agent", "chat", "--user", "alice", "--thread", "user-session-1"]


def test_a_disk_that_takes_no_more(open_workspace, ollama):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(CHAT, cwd=ROOT, text=True, bufsize=1, **pipes) as process:
        print("saved", file=process.stdin)
        assert process.stdout.readline() == "You said: saved\n"
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
        print("refused", file=process.stdin)
        assert "may be full" in [process.stderr.readline() for _ in range(2)][1]
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        out, err = process.communicate("room again\n")
    assert (out, "Traceback" in err) == ("You said: room again\n", False)
    thread = open_workspace().user("alice").thread("user-session-1")
    assert texts(thread.messages())[::2] == ["saved", "room again"]


def test_a_full_database_is_called_full():
    with closing(sqlite3.connect(":memory:")) as db, pytest.raises(sqlite3.Error) as failure:
        db.executescript("PRAGMA max_page_count=1; CREATE TABLE t (x)")
    assert cause_of(failure.value) == FULL


def test_a_read_only_folder(open_workspace, home):
    with open_workspace() as workspace:
        workspace.user("alice").thread("user-session-1").send("saved")
    modes = {file: file.stat().st_mode for file in [home, *home.rglob("*")]}
    for file, mode in modes.items():
        file.chmod(mode & ~0o222)
    # Root would write there anyway.
    humble = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    result = subprocess.run([*humble, *CHAT, "hi"], cwd=ROOT, capture_output=True, text=True)
    for file, mode in modes.items():
        file.chmod(mode)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "read-only" in result.stderr
    assert len(open_workspace().user("alice").thread("user-session-1").messages()) == 2


def test_a_locked_database_before_and_during_a_turn(open_workspace, home, ollama, monkeypatch):
    monkeypatch.setattr(data_folder, "BUSY_SECONDS", 0.2)
    alice = open_workspace().user("alice")
    thread = alice.thread("t")
    ollama.will("half", gate := Gate())
    run = thread.start("running")
    wait_for_words(run, 1)
    with closing(sqlite3.connect(home / "threadglass.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        gate.set()
        for use in (
            run.result,
            lambda: alice.thread("u").send("x"),
            lambda: alice.memories.add("x"),
        ):
            with pytest.raises(StorageError, match="keeps the database locked"):
                use()
        other.execute("UPDATE profiles SET active_at = 1")
        other.commit()
    assert thread.retry().result().text == "You said: running"
    assert texts(thread.messages()) == ["running", "You said: running"]


def test_a_damaged_file_is_named_and_not_written_over(open_workspace, home):
    with open_workspace() as workspace:
        workspace.user("alice").thread("t").send("saved")
    file = home / "threadglass.db"
    whole = file.read_bytes()
    file.write_bytes(damaged := whole[:8192] + b"\xff" * (len(whole) - 8192))
    with pytest.raises(StorageError, match=r"damaged.*restore"):
        open_workspace()
    assert file.read_bytes() == damaged
