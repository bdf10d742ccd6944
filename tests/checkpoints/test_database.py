"""Another app's database, opened without its code."""

import pickle
import shutil
import sqlite3
from contextlib import closing

import ormsgpack
import pytest
from langgraph.checkpoint.postgres import PostgresSaver, ShallowPostgresSaver

from threadglass import DamageError, Database, InputError, StorageError
from threadglass.agent.settings import load_settings

from ..support.graphs import Notes, chain, logs
from ..support.other_app import MADE, builder, change, other_app
from ..support.reading import texts


@pytest.fixture(params=["sqlite", "postgres"])
def target(request, file):
    return file if request.param == "sqlite" else request.getfixturevalue("postgres").new_database()


@pytest.fixture
def file(tmp_path):
    (folder := tmp_path / "their app #1?").mkdir()
    return folder / "their.db"


def read_all(database):
    states = []
    for thread in database.threads():
        history = database.history(thread.id)
        for at, _ in database.checkpoints(thread.id):
            history.row(at)
            history.tasks(saved := history.get(at))
            states.append(history.values(saved))
    return states, database.store_items(), database.sizes(), database.find("marzipan")


def test_it_shows_threads_state_writes_store_and_space(target):
    with other_app(target) as say:
        say("big", "I like Marzipan " + "and so on " * 50)
        say("big", "second")
        say("small", "hello")
    MADE.clear()
    database = Database(target)
    assert [(t.id, t.checkpoints) for t in database.threads()] == [("small", 4), ("big", 8)]

    history = database.history("small")
    values = history.values(newest := history.get())
    assert (texts(values["messages"]), values["ticket"]) == (["hello", "HELLO"], {"number": 1})
    rows = [history.row(at) for at, _ in database.checkpoints("small")]
    assert [(row.node, row.next, row.added) for row in rows[:3]] == [
        ("inner", None, "Reply: HELLO"),
        ("file_it", "inner", "ticket: number: 1"),
        ("__start__", "file_it", "User: hello"),
    ]
    [task] = history.tasks(history.parent_of(newest), newest)
    assert (task.node, len(history.steps(task.subgraphs[0]))) == ("inner", 3)

    assert database.store_namespaces() == {("notes", "big"): 1, ("notes", "small"): 1}
    assert [item.value for item in database.store_items(("notes", "small"))] == [{"text": "hello"}]
    assert {place.thread for place in database.find("like marzipan")} == {"big"}
    assert {place.thread for place in database.find("HELLO")} == {"small", None}
    assert database.find("content") == []
    by_thread, by_channel = database.sizes()
    assert by_thread["big"] > by_thread["small"] and by_channel["messages"] > by_channel["ticket"]
    assert MADE == []


def test_our_own_database_opens_too_with_its_delta_channel(thread, home):
    thread.send("one")
    thread.send("two")
    history = (database := Database(home / "threadglass.db")).history(database.threads()[0].id)
    assert texts(history.values(history.get())["messages"]) == texts(thread.messages())


def test_it_follows_an_app_that_is_writing(target):
    with other_app(target) as say:
        say("t", "one")
        version = (database := Database(target)).version()
        say("t", "two")
        assert database.version() != version
        history = database.history("t")
        assert texts(history.values(history.get())["messages"])[-1] == "TWO"


@pytest.mark.parametrize("kind", ["closed", "-wal", "-wal -shm", "empty WAL", "no WAL mode"])
def test_no_byte_changes_and_no_file_appears(kind, file, tmp_path):
    endings = kind.split() if kind.startswith("-") else []
    (folder := tmp_path / "copy").mkdir()
    with other_app(file) as say:
        say("t", "marzipan")
        for ending in ("", *endings) if endings else ():  # as a crash leaves them
            shutil.copy(f"{file}{ending}", folder)
    if kind == "no WAL mode":
        change(file, "PRAGMA journal_mode=DELETE")
    if kind == "empty WAL":
        (folder / f"{file.name}-wal").touch()
    if not endings:
        shutil.copy(file, folder)

    def on_disk():
        return {
            each.name: (each.read_bytes(), each.stat().st_mtime_ns) for each in folder.iterdir()
        }

    before = on_disk()
    states, items, _, found = read_all(Database(folder / file.name))
    assert (len(states), len(items), bool(found)) == (4, 1, True)
    assert on_disk() == before


def test_a_file_without_wal_mode_is_read_under_its_lock(file):
    with other_app(file) as say:
        say("t", "hi")
    change(file, "PRAGMA journal_mode=DELETE")

    def write_meanwhile(db):
        rows = db.execute("SELECT * FROM checkpoints")
        with (
            closing(sqlite3.connect(file, timeout=0)) as other,
            pytest.raises(sqlite3.OperationalError, match="locked"),
        ):
            other.execute("BEGIN EXCLUSIVE")
        return rows.fetchone()

    assert Database(file)._connection.read(write_meanwhile)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("kind", ["shallow", "older"])
def test_other_postgres_schemas(kind, postgres):
    saver_type = ShallowPostgresSaver if kind == "shallow" else PostgresSaver
    with saver_type.from_conn_string(url := postgres.new_database()) as saver:
        saver.setup()
        builder.compile(saver).invoke(
            {"messages": ["marzipan"]}, {"configurable": {"thread_id": "t"}}
        )
        saver.conn.execute("ALTER TABLE checkpoint_writes DROP COLUMN task_path")
    states, _, _, found = read_all(Database(url))
    assert (texts(states[0]["messages"]), bool(found)) == (["marzipan", "MARZIPAN"], True)


def test_a_trace_leads_to_a_state_that_has_the_phrase(target):
    with other_app(target) as say:
        say("t", "hello")
        say("t", "marzipan")
    history = (database := Database(target)).history("t")
    steps = {place.checkpoint for place in database.find("marzipan")} - {None}
    assert len(steps) > 1
    assert all("marzipan" in texts(history.values(history.get(at))["messages"]) for at in steps)


def test_postgres_refuses_any_write(postgres):
    with other_app(url := postgres.new_database()) as say:
        say("t", "hi")
    with pytest.raises(StorageError, match="read-only"):
        Database(url)._connection.read(lambda db: db.execute("DELETE FROM checkpoints"))


def test_code_that_a_checkpoint_names_is_never_run(file, tmp_path):
    with other_app(file) as say:
        say("t", "hi")
    folder = str(tmp_path / "made by the checkpoint")

    class Pickled:
        def __reduce__(self):
            return __import__("os").mkdir, (folder,)

    calls = [["os", "mkdir", folder], ["os", "mkdir", [folder]], ["os", "mkdir", {"path": folder}]]
    blobs = [
        ("msgpack", ormsgpack.packb(ormsgpack.Ext(n, ormsgpack.packb(c))))
        for n, c in enumerate(calls)
    ]
    named = f'{{"lc": 2, "type": "constructor", "id": ["os", "mkdir"], "args": ["{folder}"]}}'
    for kind, blob in [*blobs, ("json", named.encode()), ("pickle", pickle.dumps(Pickled()))]:
        change(file, "UPDATE writes SET type = ?, value = ?", kind, blob)
        assert len(read_all(Database(file))[0]) == 4
        assert not (tmp_path / "made by the checkpoint").exists()


def test_a_damaged_checkpoint_spares_the_others(file):
    with other_app(file) as say:
        say("bad", "one")
        say("good", "marzipan")
    change(file, "UPDATE checkpoints SET checkpoint = x'c1' WHERE thread_id = 'bad'")
    database = Database(file)
    with pytest.raises(DamageError):
        database.history("bad").get()
    assert "good" in {place.thread for place in database.find("marzipan")}


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "There is no file"), (b"text" * 99, "not a database"), (b"", "no LangGraph")],
)
def test_a_wrong_file_is_named(content, cause, file):
    if content is not None:
        file.write_bytes(content)
    with pytest.raises(StorageError, match=cause):
        Database(file)
    assert [*file.parent.iterdir()] == ([] if content is None else [file])


def test_it_is_never_shared():
    with pytest.raises(InputError, match="cannot be used with --share"):
        load_settings(open="their.db", share=True)


def test_a_thread_is_copied_and_continued(target, open_workspace):
    with other_app(target) as say:
        say("t", "one")
        say("t", "two")
    database = Database(target)
    before, alice = read_all(database), open_workspace(graph=builder).user("alice")
    for name, at, kept in [("all", None, 4), ("half", database.checkpoints("t")[4][0], 2)]:
        (copy := alice.thread(name)).copy_from(database, "t", at)
        copy.send("three")
        assert texts(copy.messages()) == [*["one", "ONE", "two", "TWO"][:kept], "three", "THREE"]
        assert copy.turns()[0].fields["ticket"].number == 1
    assert read_all(database) == before

    other = open_workspace(graph=chain(logs("a"), state=Notes)).user("alice")
    with pytest.raises(InputError, match="another graph's"):
        other.thread("t").copy_from(database, "t")
    assert other.threads() == []
