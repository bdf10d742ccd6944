"""What a prompt is given of long-term memory, and of the date."""

import time
from datetime import UTC, datetime

import pytest

from benchmarks.everyday import CASES, OTHERS, missed
from threadglass.agent.memory.files.formats import read_entries
from threadglass.agent.memory.files.import_export import export_memories, import_entries
from threadglass.agent.messages.notes import request_of
from threadglass.agent.text.dates import day_of, utc_offset

from ..support.fake_ollama import call, text_of

DAY = 86400


def fill(user, *more):
    import_entries(user.memories, read_entries("a.txt", "\n".join([*more, *OTHERS]).encode()))


def test_a_few_dozen_memories_all_reach_the_model(alice, ollama):
    assert missed(alice, ollama, CASES["everyday"], OTHERS[:30]) == []


def test_among_hundreds_most_requests_still_get_what_matters(by_meaning, ollama):
    ollama.otherwise = lambda _: ["Gladly."]
    misses = missed(by_meaning().user("alice"), ollama, CASES["everyday"], OTHERS)
    assert len(CASES["everyday"]["requests"]) - len(misses) >= 17
    assert not any("satay" in request for request in misses)
    assert count_memories(ollama.chats[-1]) < 150


def count_memories(request):
    return text_of(request).count("\\n- ")


def test_imported_memories_can_be_standing_ones_in_any_script(by_meaning, ollama):
    alice = by_meaning().user("alice")
    fill(alice, *(standing := ("Bee stings could kill me, I'm allergic", "我对花生过敏")))
    alice.memories.search("wait for the vectors")
    alice.thread().send("Hello")
    assert all(text in text_of(ollama.chats[-1]) for text in standing)


def test_the_previous_turn_helps_the_search(alice, thread, ollama):
    fill(alice, "The zither lesson is at noon")
    ollama.will("Is it about the zither lesson?")
    thread.send("Guess")
    assert "noon" not in text_of(ollama.chats[-1])
    thread.send("Yes! When?")
    assert "noon" in text_of(ollama.chats[-1])


def test_each_memory_is_given_once_and_again_after_a_summary(open_workspace, ollama):
    alice = open_workspace(context=3000).user("alice")
    thread, cat = alice.thread("t"), alice.memories.add("My cat is Marzipan")
    thread.send("Hello")
    dog = alice.memories.add("My dog is Rex")
    for _ in range(16):
        thread.send(" lorem" * 100)
    assert ollama.summaries
    counts = {(text_of(r).count("Marzipan"), text_of(r).count("Rex")) for r in ollama.chats[1:]}
    assert counts == {(1, 1)}
    added = [list(request_of(reply)["recalled"]) for reply in thread.messages()[1:6:2]]
    assert added == [[cat.id], [dog.id], []]


def test_memories_give_way_to_a_long_message_the_pinned_last(open_workspace, ollama):
    alice = open_workspace(context=2048).user("alice")
    alice.memories.add("Call me Al", pinned=True)
    for text in ("My zither is oak", *OTHERS[:20]):
        alice.memories.add(text)
    alice.thread().send("zither " + "word " * 780)
    sent = text_of(ollama.chats[-1])
    assert [text in sent for text in ("Call me Al", "oak", OTHERS[0])] == [True, True, False]


def test_the_model_is_told_each_new_day_and_when_a_memory_was_said(
    alice, thread, ollama, tell, monkeypatch
):
    now = time.time
    first, later = (day_of(now() + days * DAY, utc_offset()) for days in (0, 40))
    ollama.will(call("remember", fact="exam"))
    tell("My exam is tomorrow")
    monkeypatch.setattr(time, "time", lambda: now() + 40 * DAY)
    for text in ("Hello", "Hello again"):
        thread.send(text)
    said = [m["content"] for m in ollama.chats[-1]["messages"] if m["role"] == "user"]
    assert said == [
        f"<date>Today is {first}.</date>\n\nMy exam is tomorrow",
        f"<date>Today is {later}.</date>\n\n"
        f"<memories>\nSaid on {first}:\n- My exam is tomorrow\n</memories>\n\nHello",
        "Hello again",
    ]
    for earlier, following in zip(ollama.chats, ollama.chats[1:], strict=False):
        assert following["messages"][: len(earlier["messages"])] == earlier["messages"]


def test_a_day_is_written_in_the_given_time_zone():
    moment = datetime(2027, 1, 1, 23, 30, tzinfo=UTC).timestamp()
    assert day_of(moment, 0) == "Friday, 1 January 2027"
    assert day_of(moment, 3600) == "Saturday, 2 January 2027"


@pytest.mark.parametrize("kind", ["json", "csv"])
def test_the_date_survives_export_and_import(workspace, alice, kind):
    import_entries(alice.memories, read_entries("a.csv", b"Text,Said At\nExam tomorrow,2025-05-04"))
    bob = workspace.user("bob").memories
    import_entries(bob, read_entries(f"a.{kind}", export_memories(alice.memories, kind).encode()))
    assert bob.list()[0].said_at == datetime(2025, 5, 4).timestamp()
