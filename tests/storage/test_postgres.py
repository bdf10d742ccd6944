import subprocess

import psycopg
import pytest

from threadglass import StorageError
from threadglass.agent.storage.postgres import backend
from threadglass.agent.workspace.temporary import TemporaryWorkspace

from ..support.backends import on
from ..support.fake_ollama import Gate
from ..support.http import eventually
from ..support.postgres import PASSWORD
from ..support.reading import texts

pytestmark = on("postgres")


def test_a_restart_in_mid_turn_is_sat_out(postgres, open_workspace, ollama):
    alice, other = (open_workspace().user("alice") for _ in range(2))
    alice.memories.add("I keep bees")
    ollama.will("half", gate := Gate(), " and whole")
    run = alice.thread("t").start("hello")
    eventually(lambda: ollama.chats)
    postgres.stop()
    postgres.start()
    # The thread's lock went with the server, so the other process takes the turn for dead.
    assert texts(other.thread("t").messages()) == ["hello"]
    gate.set()
    assert run.result().text == "half and whole"
    other.thread("t").send("on")
    assert texts(alice.thread("t").messages()) == ["hello", "half and whole", "on", "You said: on"]
    assert texts(alice.memories.list()) == ["I keep bees"]


def test_an_outage_is_named_and_loses_no_message(postgres, open_workspace, ollama, monkeypatch):
    monkeypatch.setattr(backend, "WAIT_SECONDS", 0.5)
    alice = open_workspace().user("alice")
    thread = alice.thread("t")
    thread.send("saved")
    ollama.will("half", gate := Gate())
    runs = [thread.start("running"), thread.start("waiting")]
    eventually(lambda: len(ollama.chats) == 2)
    postgres.stop()
    try:
        gate.set()
        uses = (thread.messages, lambda: thread.send("x"), lambda: alice.memories.add("x"))
        for use in (*(run.result for run in runs), *uses):
            with pytest.raises(StorageError, match="Postgres does not answer"):
                use()
        with pytest.raises(StorageError, match=r"Cannot reach Postgres.*refused"):
            open_workspace()
    finally:
        postgres.start()
    assert texts(thread.messages()) == ["saved", "You said: saved", "running", "waiting"]
    assert thread.retry().result().text == "You said: waiting"


def test_the_password_is_never_shown(database, open_workspace):
    workspace = open_workspace()
    assert PASSWORD not in workspace.location + repr(workspace.settings)
    for address in (database.replace(PASSWORD, f"{PASSWORD}{typo}") for typo in ("x", "%zz")):
        with pytest.raises(StorageError, match="password") as refusal:
            open_workspace(database=address)
        assert PASSWORD not in str(refusal.value)


def test_newer_data_is_refused_and_scratch_schemas_go(database, open_workspace):
    workspace = open_workspace()
    with TemporaryWorkspace(workspace.settings) as scratch:
        scratch.workspace.user("alice").create()
    with psycopg.connect(database, autocommit=True) as db:
        assert db.execute("SELECT 1 FROM pg_namespace WHERE nspname ~ 'scratch'").fetchall() == []
        db.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(StorageError, match="newer"):
        open_workspace()


def test_its_own_tools_back_it_up(database, postgres, open_workspace, tmp_path):
    open_workspace().user("alice").thread("t").send("hello")
    file, empty = tmp_path / "dump", postgres.new_database()
    subprocess.run(
        [postgres.programs / "pg_dump", "--format=custom", f"--file={file}", database], check=True
    )
    restore = [postgres.programs / "pg_restore", "--single-transaction", f"--dbname={empty}", file]
    subprocess.run(restore, check=True)
    thread = open_workspace(database=empty).user("alice").thread("t")
    thread.send("on")
    assert texts(thread.messages())[::2] == ["hello", "on"]


def test_format_2_is_upgraded_with_its_memories(open_workspace, database):
    with open_workspace() as workspace:
        memory = workspace.user("alice").memories.add({"seat": "window", "a": [1, None]})
    with psycopg.connect(database) as db:  # back to how format 2 had it
        db.execute(
            "DROP TABLE page_state, store_writes, calls, call_parts; DROP INDEX threads_marked"
        )
        db.execute("ALTER TABLE sign_ins DROP COLUMN ended, DROP COLUMN seal")
        db.execute("ALTER TABLE memory_versions DROP COLUMN origin")
        db.execute("ALTER TABLE lesson_steps DROP COLUMN prediction")
        db.execute("ALTER TABLE unlearned ADD COLUMN barred json")
        db.execute("UPDATE memory_versions SET gist = 'old'")
        db.execute("UPDATE alembic_version SET version_num = '0002'")
    assert open_workspace().user("alice").memories.alike([memory.text]) == [memory]
