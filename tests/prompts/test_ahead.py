"""What is done for the next turn while the user reads."""

import pytest

from threadglass.agent.workspace import preparer

from ..support.fake_ollama import Gate, text_of
from ..support.http import eventually
from .test_window import FILLER, size


@pytest.fixture
def workspace(open_workspace, monkeypatch):
    monkeypatch.setattr(preparer, "QUIET_SECONDS", 0)
    return open_workspace(context=4096)


def had_read(ollama):
    """Whether the last chat request began as the last request ahead did, up to its question."""
    ahead, sent = ollama.warmings[-1], ollama.chats[-1]
    *before, last = ahead["messages"]
    starts = sent["messages"][-1]["content"].startswith(last["content"].removesuffix("OK"))
    return starts and (before, ahead["tools"]) == (sent["messages"][:-1], sent["tools"])


def until_a_draft(workspace, thread, ollama):
    while not ollama.summaries:
        thread.send(FILLER)
        workspace.preparer.wait()


def test_no_turn_waits_for_a_summary_or_for_the_prompt_after_it(workspace, alice, thread, ollama):
    alice.memories.add("My cat is Marzipan")
    for number in range(30):
        before, folded = len(ollama.summaries), thread.transcript().summary
        workspace.preparer.wait()
        asked = len(ollama.summaries)
        assert thread.transcript().summary == folded
        thread.send(f"turn{number}{FILLER}")
        if asked > before:
            assert had_read(ollama)
            assert thread.transcript().summary != folded
        assert thread.transcript().summary == folded or asked > before
    read = "".join(map(text_of, [*ollama.summaries, ollama.chats[-1]]))
    assert all(f"turn{number} " in read for number in range(30))
    assert not any("Marzipan" in text_of(request) for request in ollama.summaries)
    assert 2 <= len(ollama.summaries) <= 5


def test_a_new_thread_is_read_ahead_and_nothing_is_stored(workspace, alice, ollama):
    for number in range(50):
        alice.memories.add(f"My locker {number} is empty")
    workspace.user("bob").memories.add("I like liquorice")
    workspace.preparer.prepare(thread := alice.thread(), "qwen3", 1)
    workspace.preparer.wait()
    assert (alice.threads(), "liquorice" in text_of(ollama.warmings[-1])) == ([], False)
    ahead = ollama.warmings[-1]
    thread.send("What about locker 7?")
    ollama.warmings.append(ahead)
    assert (had_read(ollama), text_of(ahead).count("My locker")) == (True, 50)


def test_with_memory_off_no_memory_is_read_ahead(workspace, alice, thread, ollama):
    alice.memories.add("My cat is Marzipan")
    thread.configure(memory=False)
    workspace.preparer.prepare(thread, "qwen3", 1)
    workspace.preparer.wait()
    assert "Marzipan" not in text_of(ollama.warmings[-1])


def test_a_draft_gives_way_to_any_message(workspace, thread, ollama):
    ollama.summary_scripts.append([Gate()])
    while not ollama.summaries:
        thread.send(FILLER)
        eventually(lambda: ollama.summaries or workspace.preparer._task.done())
    assert workspace.user("bob").thread().send("Now").text == "You said: Now"
    eventually(lambda: ollama.hang_ups)
    assert thread.transcript().summary is None
    # The chat has left the model's cache, so even a short message does not send all of it again.
    thread.send("Hi")
    assert thread.transcript().summary.text == "In short."
    assert ollama.summaries[1]["messages"] == ollama.summaries[0]["messages"]


def test_a_draft_is_not_used_for_other_messages(workspace, thread, ollama):
    ollama.summary_scripts.append(["Stale."])
    until_a_draft(workspace, thread, ollama)
    workspace.preparer.halt()
    thread.branches.edit(thread.messages()[0].id, "Another start").result()
    for _ in range(14):
        thread.send(FILLER)
    assert thread.transcript().summary.text == "In short."
    assert not any("Stale." in text_of(request) for request in ollama.chats)


def test_a_draft_goes_with_its_thread(workspace, thread, ollama):
    until_a_draft(workspace, thread, ollama)
    assert workspace.adapter.drafts
    thread.delete()
    workspace.preparer.wait()
    assert workspace.adapter.drafts == {}


def test_learning_keeps_a_nearly_full_chat_in_the_models_cache(open_workspace, ollama):
    ollama.prompt_tokens = lambda request: size(request) // 2  # fewer than we estimate
    workspace = open_workspace(context=8192)
    workspace.preparer.halt()
    while not ollama.summaries:
        workspace.user("alice").thread("t").send(f"I keep bees. And{FILLER * 5}")
        workspace.wait()
    assert all(request["messages"][0]["role"] == "system" for request in ollama.extractions)
    assert max(map(ollama.prompt_tokens, ollama.extractions)) < 8192 - 300
