"""Data as each released format wrote it. These files are never made again."""

import lzma
from pathlib import Path

import pytest

from agent.approval import Decision
from agent.classroom.door import Door
from agent.lessons.progress import progress_of
from agent.storage.backups import Backups, read_only
from agent.storage.migrations import FORMATS

from ..support.reading import texts


@pytest.mark.parametrize("number", FORMATS)
def test_a_stored_database_opens_whole(number, home, open_workspace):
    home.mkdir()
    stored = Path(__file__).with_name("formats") / f"{number}.db.xz"
    (home / "threadglass.db").write_bytes(lzma.decompress(stored.read_bytes()))
    workspace = open_workspace(ollama_model="practice", context=2048)
    alice = workspace.user("alice", "threadglass-demo")
    # An upgrade leaves the old data behind, in its old format.
    versions = [
        read_only(file).execute("SELECT * FROM alembic_version").fetchone()[0]
        for file in Backups(home).list()
    ]
    assert versions == ([] if number == FORMATS[-1] else [number])

    assert texts(alice.memories.list()) == [
        "seat: window",
        "I am vegetarian",
        "I moved to Zurich",
        "My name is Alice",
    ]
    assert (
        texts(alice.memories.history(alice.memories.search("Zurich")[0].key))[0] == "I live in Bern"
    )
    assert texts(workspace.knowledge("threadglass-demo").list()) == ["The canteen closes at three"]
    assert progress_of(alice) == {"store": [True]}
    assert not alice.thread("off-the-record").options.memory
    assert [match.thread.thread_id for match in alice.search_threads("marzipan")] == [
        "off-the-record"
    ]

    long = alice.thread("long")
    assert [text.split()[0] for text in texts(long.messages())[::2]] == [
        f"turn{n}" for n in range(60)
    ]
    assert long.inspector.request(long.messages()[-1].id).exact
    assert texts(alice.thread("copy").messages()) == texts(long.messages())

    trip = alice.thread("trip-budget")
    assert trip.messages()[-1].text == "515/2 = 257.5"
    trip.branches.switch(trip.timeline.find(tag="by train")[0].turn)
    assert trip.messages()[-1].text == "680/2 = 340.0"

    waiting = alice.thread("waiting").approvals
    waiting.answer_all(waiting.waiting(), Decision(action="approve")).result()
    assert "I am vegetarian" not in texts(alice.memories.list())
    assert "your name is Alice" in long.send("What is my name?").text

    if number >= "0002":
        assert long.record().pinned
        assert texts(alice.thread("unsent").messages()) == ["Sent just before a crash"]
        door = Door(workspace)
        token = door.admit_student(
            door.classes.current().code, "Sam", "sample passcode", address=""
        )
        assert texts(door.students.user(door.who(token).student).memories.list()) == ["I like tea"]
