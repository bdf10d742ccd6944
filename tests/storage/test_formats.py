"""Data as each released format wrote it. These files are never made again."""

import json
import lzma
from pathlib import Path

import pytest

from threadglass import Decision
from threadglass.agent.classroom.sign_in import SignIns
from threadglass.agent.lessons.lesson import all_lessons
from threadglass.agent.lessons.progress import progress_of, steps_done
from threadglass.agent.memory.learning.save import to_replace
from threadglass.agent.messages.chat import replies_in
from threadglass.agent.storage.migrations import FORMATS
from threadglass.agent.storage.sqlite.backups import Backups, read_only
from threadglass.pages.ui.lessons.lesson_run import LessonRun

from ..support.graphs import chain, shout
from ..support.reading import texts


def stored(name):
    return lzma.decompress((Path(__file__).with_name("formats") / f"{name}.xz").read_bytes())


def test_the_inspector_rebuilds_what_format_2_sent(home, open_workspace):
    """Beside the database are the requests as the model server received them."""
    home.mkdir()
    (home / "threadglass.db").write_bytes(stored("0002-requests.db"))
    alice = open_workspace().user("alice")
    thread = alice.thread("t")
    replies = replies_in(thread.messages())
    thread.send("One more")
    assert [thread.inspector.request(reply.id).body for reply in replies] == json.loads(
        stored("0002-requests.json")
    )
    assert thread.inspector.request(thread.messages()[-1].id).exact
    [bees] = alice.memories.alike(["i keep bees."])
    assert (bees.action, bees.origin.thread_id) == ("pinned", "t")
    assert texts(alice.memories.list(status="proposed")) == ["I live in Oslo"]


@pytest.mark.parametrize("number", FORMATS)
def test_a_stored_database_opens_whole(number, home, open_workspace):
    home.mkdir()
    (home / "threadglass.db").write_bytes(stored(f"{number}.db"))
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
        door = SignIns(workspace)
        token = door.admit_student(
            door.classes.current().code, "Sam", "sample passcode", address=""
        )
        assert texts(door.students.user(door.who(token).student).memories.list()) == ["I like tea"]

    if number >= "0003":
        dana = workspace.user("dana")
        dee, oslo, pinned = dana.memories.list()
        assert (oslo.text, oslo.origin.thread_id) == ("I moved to Oslo", "t")
        assert to_replace(dee, dana.memories) == pinned
        thread = dana.thread("t")
        assert all(thread.inspector.request(r.id).exact for r in replies_in(thread.messages()))

    if number >= "0005":  # a graph of your own has a file of the same format
        graph = chain(shout).compile(name="kept")
        (folder := home / "graphs/kept_ee33069a46").mkdir(parents=True)
        (folder / "threadglass.db").write_bytes(stored("0005-graph.db"))
        thread = open_workspace(graph=graph).user("alice").thread("t")
        assert texts(thread.messages()) == ["Remember that I keep bees", "Noted"]
        [item] = thread.store_at(thread.record().head)
        assert (item.value, item.user, item.node) == ({"fact": "I keep bees"}, "alice", "remember")
        assert "I keep bees" in thread.calls(thread.turns()[0].steps)[-1].request[0]["content"]
        assert thread.send("more").text == "MORE"

    if number >= "0004":
        erin = workspace.user("erin")
        lesson = all_lessons()["thread-isolation"]
        run = LessonRun(erin, "thread-isolation", lesson, workspace.settings)
        [result] = run.earlier()
        assert len(run.results()) == (number >= "0006")
        assert [step.prediction for step in steps_done(erin)] == [
            "['green']" if number >= "0006" else None
        ]
        assert (result.prediction, result.answer) == ("No", "Yes")
        assert texts(erin.thread("held").approvals.held_back()) == ["What is 6*7?"]
