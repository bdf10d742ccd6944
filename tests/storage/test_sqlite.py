import sqlite3
import subprocess
import sys
from contextlib import closing

import ormsgpack
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from langgraph.checkpoint.memory import MemorySaver
from sqlalchemy import create_engine

from threadglass import StorageError
from threadglass.agent.storage.migrations import migrate
from threadglass.agent.storage.schema import metadata

from ..support.app import ROOT
from ..support.fake_ollama import Gate, call
from ..support.http import eventually
from ..support.reading import results, texts


def test_only_the_owner_can_read_the_data(thread, home):
    thread.send("hi")
    files = [home, *home.rglob("*")]
    assert home / "threadglass.db-wal" in files
    # Windows has no such bits. There, the user's data folder is private already.
    assert sys.platform == "win32" or all(file.stat().st_mode & 0o077 == 0 for file in files)


def test_the_migrations_build_the_schema():
    engine = create_engine("sqlite://")
    migrate(engine)
    with engine.connect() as connection:
        options = {"include_name": lambda name, *_: not (name or "").startswith("said_index")}
        assert (
            compare_metadata(MigrationContext.configure(connection, opts=options), metadata) == []
        )


def test_in_memory_storage_writes_nothing_and_forgets(open_workspace, home):
    with open_workspace(database="memory") as workspace:
        workspace.user("alice").thread("t").send("hi")
        assert isinstance(workspace.graph.checkpointer, MemorySaver)
    assert open_workspace(database="memory").user("alice").threads() == []
    assert not home.exists()


def test_newer_or_foreign_data_is_refused_untouched(open_workspace, sql, home):
    open_workspace().close()
    sql("UPDATE alembic_version SET version_num = '9999'")
    file = home / "threadglass.db"
    for content, cause in [
        (file.read_bytes(), "newer"),
        (b"not a database" * 99, "not a database"),
    ]:
        file.write_bytes(content)
        with pytest.raises(StorageError, match=cause):
            open_workspace()
        assert file.read_bytes() == content


def test_loading_a_checkpoint_calls_no_code(thread, sql, tmp_path):
    thread.send("hi")
    target = tmp_path / "made"
    trap = ormsgpack.packb(ormsgpack.Ext(0, ormsgpack.packb(["os", "mkdir", str(target)])))
    sql("UPDATE writes SET value = ? WHERE channel = 'messages'", trap)
    with pytest.raises(StorageError):
        thread.messages()
    assert not target.exists()


@pytest.mark.parametrize(
    "damage",
    ["DELETE FROM checkpoints", "UPDATE checkpoints SET checkpoint = x'c1'", "DELETE FROM writes"],
)
def test_damage_is_noticed_and_harms_one_thread(alice, thread, sql, damage):
    for text in "abcd":
        thread.send(text)
    alice.thread("other").send("fine")
    sql(f"{damage} WHERE checkpoint_id = ?", thread.checkpoints()[7].id)
    for use in (thread.messages, lambda: thread.send("more")):
        with pytest.raises(StorageError, match="damaged"):
            use()
    assert len(alice.thread("other").messages()) == 2


def test_a_killed_turn_resumes_from_its_last_checkpoint(ollama, weather, open_workspace):
    ollama.will("Hello.")
    ollama.will(call("get_weather", place="Oslo"))
    ollama.will("It is", Gate())
    command = [sys.executable, "-m", "agent", "chat", "--user", "alice", "--thread", "t"]
    with subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE) as process:
        process.stdin.write(b"hi\nweather in Oslo?\n")
        process.stdin.flush()
        eventually(lambda: len(ollama.chats) == 3, 60)
        # Another process must leave a turn alone for as long as it really runs.
        assert open_workspace().user("alice").thread("t").record().pending == "run"
        process.kill()

    alice = open_workspace().user("alice")
    thread = alice.thread("t")
    assert [(c.node, c.next) for c in thread.checkpoints(2)] == [
        ("tools", "agent"),
        ("approve", "tools"),
    ]
    assert [match.thread.thread_id for match in alice.search_threads("oslo")] == ["t"]
    ollama.will("It is snowing.")
    thread.retry().result()
    assert texts(thread.messages())[-1] == "It is snowing."
    assert len(results(thread)) == len(weather.forecasts) == 1


def test_a_crash_between_catalogue_and_langgraph_heals(
    workspace, alice, thread, sql, open_workspace
):
    thread.send("hi")
    alice.memories.add("I am vegetarian")
    workspace.close()
    sql("UPDATE threads SET pending = 'delete'")
    sql("UPDATE memory_versions SET stored = 0")
    sql("DELETE FROM store")
    assert texts(open_workspace().user("alice").memories.list()) == ["I am vegetarian"]
    assert sql("SELECT * FROM checkpoints") == sql("SELECT * FROM threads") == []


def test_disk_grows_in_line_with_the_chat(workspace, alice, thread, ollama, home):
    alice.learning = "off"
    ollama.otherwise = lambda _: [{"content": "word " * 120}]
    sizes = []
    for _ in range(3):
        for _ in range(40):
            thread.send("word " * 20)
        with closing(sqlite3.connect(home / "threadglass.db")) as connection:
            sizes.append(connection.execute("PRAGMA page_count").fetchone()[0])
    assert sizes[2] - sizes[1] < 1.3 * (sizes[1] - sizes[0])
    assert len(thread.messages()) == 240
