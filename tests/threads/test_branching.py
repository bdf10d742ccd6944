import asyncio

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from threadglass import ConflictError, NotFoundError, Workspace

from ..support.examples import EXAMPLES
from ..support.fake_ollama import call, text_of, typed
from ..support.reading import texts

PADDING = " word" * 150  # a few turns of this fill the smallest window
ACTIONS = st.sampled_from(["send", "send", "send", "branch", "retry", "fork", "delete", "reopen"])


@pytest.mark.parametrize("database", ["sqlite", "memory"])
@settings(max_examples=EXAMPLES)
@given(
    st.lists(st.tuples(ACTIONS, st.integers(0, 99), st.integers(0, 99)), min_size=12, max_size=24)
)
def test_threads_match_a_plain_list(database, ollama, tmp_path_factory, actions):
    """The reference keeps, for each checkpoint, the list of texts that it must hold."""
    ollama.otherwise = lambda _: [f"reply {len(ollama.chats)}"]
    options = {"database": database, "home": tmp_path_factory.mktemp("home"), "context": 2048}
    workspace, chats, at_checkpoint = Workspace.open(**options), {"t": []}, {}
    workspace.user("alice").learning = "off"
    try:
        for number, (action, which, where) in enumerate(actions):
            name = sorted(chats)[which % len(chats)]
            thread = workspace.user("alice").thread(name)
            steps = thread.checkpoints()
            at = steps[where % len(steps)].id if steps else None
            if action in ("send", "branch"):
                at, text = at if action == "branch" else None, f"question {number}{PADDING}"
                reply = thread.send(text, at=at)
                chats[name] = [*(at_checkpoint[at] if at else chats[name]), text, reply.text]
                sent = [*map(typed, ollama.chats[-1]["messages"][1:])]
                assert sent == chats[name][:-1][-len(sent) :]
            elif action == "retry" and any(step.node == "agent" for step in steps):
                chats[name] = [*chats[name][:-1], thread.retry().result().text]
            elif action == "fork" and at:
                thread, name = thread.fork(f"fork {number}", at=at), f"fork {number}"
                chats[name] = at_checkpoint[at]
            elif action == "delete" and len(chats) > 1:
                thread.delete()
                del chats[name]
                continue
            elif action == "reopen" and database == "sqlite":
                workspace.close()
                workspace = Workspace.open(**options)
                continue
            for step in thread.checkpoints():
                held = texts(thread.messages(at=step.id))
                assert held == at_checkpoint.setdefault(step.id, chats[name][: len(held)])
            for name, expected in chats.items():
                assert texts(workspace.user("alice").thread(name).messages()) == expected
    finally:
        workspace.close()


def test_checkpoints_say_what_each_step_did(thread, ollama):
    ollama.will(call("calculate", expression="6*7"))
    ollama.will("It is 42.")
    thread.send("6*7?")
    assert [(c.step, c.node, c.next, c.added) for c in thread.checkpoints()] == [
        (4, "agent", None, "Reply: It is 42."),
        (3, "tools", "agent", "Result: 6*7 = 42"),
        (2, "approve", "tools", ""),
        (1, "agent", "approve", "Calls calculate"),
        (0, "__start__", "agent", "User: 6*7?"),
        (-1, "input", "__start__", ""),
    ]
    assert thread.checkpoints(limit=2) == thread.checkpoints()[:2]
    assert texts(thread.state(thread.checkpoints()[4].id).messages) == ["6*7?"]


def test_a_branch_from_an_unanswered_call_gives_it_a_result(thread, ollama):
    ollama.will(call("calculate", expression="6*7"))
    thread.send("6*7?")
    thread.send("never mind", at=next(c.id for c in thread.checkpoints() if c.next == "tools"))
    assert "declined calculate, so it did not run" in text_of(ollama.chats[-1])


def test_an_unknown_checkpoint_is_refused(thread):
    thread.send("hi")
    before = thread.checkpoints()
    for unknown in ("nonsense", ""):
        with pytest.raises(NotFoundError):
            thread.send("again", at=unknown)
    assert thread.checkpoints() == before


def test_a_fork_never_overwrites_a_thread(alice, thread):
    thread.send("hi")
    alice.thread("taken").send("mine")
    with pytest.raises(ConflictError):
        thread.fork("taken")
    assert texts(alice.thread("taken").messages()) == ["mine", "You said: mine"]


def test_the_api_works_inside_a_running_event_loop_as_in_jupyter(thread):
    async def cell():
        return thread.send("hi").text

    assert asyncio.run(cell()) == "You said: hi"
