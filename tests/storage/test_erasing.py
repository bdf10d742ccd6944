"""Erased words are gone from every file in the data folder, while the app still runs."""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from threadglass import StorageError
from threadglass.agent.storage.sqlite import compact, data_folder
from threadglass.agent.storage.sqlite.backups import Backups
from threadglass.agent.upkeep.backup_contents import (
    backups_holding,
)
from threadglass.agent.upkeep.cleanup import Cleanup
from threadglass.agent.upkeep.scheduler import Scheduler

WORD = "zqmarzipanx"


def files_with(home, word):
    # The search index shortens a word that begins like its neighbour, so look for its end.
    return [f.name for f in home.glob("threadglass.db*") if word[3:].encode() in f.read_bytes()]


def fill(workspace):
    rng = random.Random(3)
    for number in range(12):
        filler = " ".join(f"w{rng.randrange(10**6)}" for _ in range(150))
        workspace.user("alice").thread("t").send(f"{WORD} {filler}")
        workspace.user("bob").thread("t").send(f"kept {number}")
    workspace.user("bob").thread("t").pin()
    workspace.wait()


@pytest.mark.parametrize(
    "erase",
    [
        lambda workspace: workspace.user("alice").thread("t").delete(),
        lambda workspace: workspace.user("alice").thread("t").clear(),
        lambda workspace: workspace.user("alice").erase(),
        lambda workspace: Cleanup(workspace, "0d").run(),
    ],
    ids=["delete", "clear", "user", "cleanup"],
)
def test_the_words_go_and_the_space_comes_back(workspace, home, erase):
    fill(workspace)
    workspace.backend.compact()
    before = (home / "threadglass.db").stat().st_size
    workspace.user("alice").thread("t").send(f"{WORD} in the WAL")
    workspace.wait()
    assert len(files_with(home, WORD)) == 2
    erase(workspace)
    assert files_with(home, WORD) == []
    assert sum(file.stat().st_size for file in home.glob("threadglass.db*")) < before - 50_000
    assert len(workspace.user("bob").thread("t").messages()) == 24
    assert len(workspace.user("bob").search_threads("kept")) == 1


def test_an_erased_memory_and_an_erased_name(workspace, alice, home):
    memory = alice.memories.add(f"My word is {WORD}")
    alice.memories.edit(memory.key, f"My word is still {WORD}")
    alice.memories.erase(memory.key)
    assert files_with(home, WORD) == []
    workspace.user(WORD).memories.add("I keep bees")
    workspace.user(WORD).thread("t").send("hello")
    workspace.user(WORD).erase()
    assert files_with(home, WORD) == []


def test_a_scrub_that_failed_says_so_and_is_made_up_for(open_workspace, home, monkeypatch):
    monkeypatch.setattr("threadglass.agent.storage.sqlite.data_folder.BUSY_SECONDS", 0.2)
    workspace = open_workspace()
    thread = workspace.user("alice").thread("t")
    thread.send(WORD)
    workspace.wait()
    with workspace.backend.catalogue.connect() as reader:
        reader.exec_driver_sql("BEGIN")
        reader.exec_driver_sql("SELECT * FROM said").all()
        with pytest.raises(StorageError, match="It is deleted, but its words stay"):
            thread.delete()
    assert (thread.record(), bool(files_with(home, WORD))) == (None, True)
    open_workspace()
    assert files_with(home, WORD) == []


def test_it_is_known_which_backups_hold_it(workspace, alice, thread, home):
    backups, settings = Backups(home), workspace.settings
    backups.take("before")
    thread.send(WORD)
    memory, record = alice.memories.add(WORD), thread.record()
    during = backups.take("during")
    alice.erase()
    backups.take("after")
    (draft := backups.folder / ".unfinished-1").mkdir()
    assert backups_holding(settings, [alice]) == backups_holding(settings, [record]) == [during]
    assert backups_holding(settings, [memory]) == [during]
    assert not draft.exists()  # as a crash in mid-backup leaves it


def test_deleting_searching_and_chatting_at_once(workspace, sql, home):
    def churn(name):
        user = workspace.user(name)
        for number in range(12):
            user.thread("t").send(f"word{number}")
            assert len(user.search_threads(f"word{number}")) == 1
            user.thread("t").delete()

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(churn, "abcdef"))
    assert workspace.backend.thread_sizes() == {}
    assert (sql("PRAGMA integrity_check"), files_with(home, "...word1")) == ([("ok",)], [])


def test_on_a_shared_server_the_janitor_scrubs_for_students(open_workspace, home):
    workspace = open_workspace(share=True, backups=0)
    workspace.user("a").thread("t").send(WORD)
    workspace.wait()
    workspace.user("a").thread("t").delete()
    assert files_with(home, WORD)
    Scheduler(workspace).run_tasks()
    assert files_with(home, WORD) == []


def test_no_old_copy_of_a_row_stays_in_a_page(workspace, home, monkeypatch, sql):
    """Deleting some rows makes SQLite move others, and it leaves copies of those behind."""

    def survivors(seed):
        rng, found = random.Random(seed), 0
        with closing(data_folder.connect(home / "threadglass.db")) as db:
            db.execute("CREATE TABLE IF NOT EXISTS rows (owner, text)")
            for _ in range(3000):
                owner = rng.randrange(10, 22)
                db.execute(
                    "INSERT INTO rows VALUES (?, ?)",
                    [owner, f"zqxmark{owner} " * rng.randrange(1, 99)],
                )
            for owner in range(10, 22):
                db.execute("DELETE FROM rows WHERE owner = ?", [owner])
                db.commit()
                workspace.backend.compact()
                found += bool(files_with(home, f"zqxmark{owner}"))
        return found

    assert [survivors(seed) for seed in (1, 2)] == [0, 0]
    assert sql("PRAGMA integrity_check") == [("ok",)]
    monkeypatch.setattr(compact, "_wipe_unused_space", lambda *_: None)
    assert survivors(1), "secure_delete alone has become enough"


def test_the_search_index_outlasts_any_number_of_deletions(workspace, alice, home):
    fill(workspace)
    with closing(data_folder.connect(home / "threadglass.db")) as db:
        db.execute("PRAGMA synchronous=OFF")
        for number in range(1100):
            db.executescript(f"""
                INSERT INTO said(thread, message_id, text)
                SELECT max(id), 'x', 'w{number}' FROM threads;
                DELETE FROM said WHERE message_id = 'x';
            """)
            compact._merge_index(db)
    assert len(alice.search_threads(WORD)) == 1
    alice.thread("t").delete()
    assert files_with(home, WORD) == []
