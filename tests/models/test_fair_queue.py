"""One model, many people."""

import pytest

from threadglass import InLine, RateError
from threadglass.agent.workspace.temporary import TemporaryWorkspace

from ..support.fake_ollama import Gate, question_in
from ..support.http import eventually


@pytest.fixture
def workspace(open_workspace):
    return open_workspace(share=True, rate=8)


def places(run):
    return [event.place for event in run.read(0, timeout=0)[0] if isinstance(event, InLine)]


def queue(workspace, user, text):
    run = workspace.user(user).thread(text).start(text)
    eventually(lambda: places(run))
    return run


def test_users_take_turns_and_see_their_place(workspace, ollama):
    ollama.will(gate := Gate(), "first")
    workspace.user("greedy").thread("g1").start("g1")
    eventually(lambda: ollama.chats)
    runs = {text: queue(workspace, "greedy", text) for text in ("g2", "g3", "g4")}
    runs |= {text: queue(workspace, text[0], text) for text in ("a1", "b1", "a2", "c1")}
    runs["b1"].stop()
    eventually(lambda: runs["b1"].done)
    assert (len(ollama.chats), places(runs["a1"]), places(runs["g4"])[-1]) == (1, [1], 6)
    gate.set()
    workspace.wait()
    assert [*map(question_in, ollama.chats)] == ["g1", "a1", "c1", "g2", "a2", "g3", "g4"]
    assert places(runs["g4"])[-7:] == [6, 5, 4, 3, 2, 1, 0]


def test_a_reply_goes_before_learning_and_a_sandbox_waits_in_the_same_line(workspace, ollama):
    ollama.will_extract(Gate())
    workspace.user("a").thread("t").send("I keep bees")
    eventually(lambda: ollama.extractions)
    ollama.will(gate := Gate(), "second")
    workspace.user("b").thread("t").start("me now")
    eventually(lambda: len(ollama.chats) == 2)
    with TemporaryWorkspace(workspace.settings) as scratch:
        run = queue(scratch.workspace, "alice", "lesson")
        assert len(ollama.extractions) == 1
        gate.set()
        assert run.result().text == "You said: lesson"


def test_the_rate_is_each_users_own_and_only_on_a_shared_server(workspace, open_workspace):
    thread = workspace.user("greedy").thread("t")
    for number in range(8):
        thread.send(f"m{number}")
    for more in (lambda: thread.send("more"), thread.retry):
        with pytest.raises(RateError, match=r"8 replies a minute. Try again in \d+ seconds"):
            more()
    assert len(thread.messages()) == 16
    assert workspace.user("modest").thread("t").send("hi").text == "You said: hi"
    alone = open_workspace(rate=1).user("greedy").thread("t")
    assert [alone.send("more").ending for _ in range(2)] == ["complete"] * 2
