"""Whatever can be stored can be exported, and whatever is exported imports."""

import json
import time
from contextlib import contextmanager, suppress
from itertools import count

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from langchain_core.messages import AIMessage
from langgraph.checkpoint.base import id as checkpoint_ids

from threadglass import ConflictError, Decision, InputError, ModelError
from threadglass.agent.graphs.builtin import SCHEMA
from threadglass.agent.memory.files.formats import read_entries
from threadglass.agent.memory.files.import_export import export_memories, import_entries
from threadglass.agent.threads.files.export import to_json, to_markdown
from threadglass.agent.threads.files.validation import read_thread_file
from threadglass.agent.upkeep.user_file import export_user, import_user, read_user

from ..support.backends import SHARED
from ..support.examples import EXAMPLES
from ..support.fake_ollama import call, fault
from ..support.long_thread import turns_without_a_summary
from ..support.reading import results, texts

DEEP = json.loads("[" * 150 + "]" * 150)
ODD = ["[1, NaN]", "[1e999]", "{[1]}", '["\\ud800"]', "\ud800", "a\0b", 10**20, -(2**63), 1e308]
ODD += [float("nan"), float("inf"), None, True, [], {"": {"é": [10**30]}}, DEEP, "€5", ""]
KINDS = ["send", "call", "ask", "edit", "retry", "state", "switch", "tag", "put", "fail", "jump"]
ACTIONS = st.lists(st.tuples(st.sampled_from(KINDS), st.integers(0, 99)), min_size=6, max_size=12)


@contextmanager
def clock():
    """Yields a function that sets the clock off by some seconds, as between two runs of the app."""
    real, off = time.time_ns, [0]

    def jump(seconds):
        off[0], checkpoint_ids._last_v6_timestamp = seconds * 10**9, None

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(time, "time_ns", lambda: real() + off[0])
        patch.setattr(time, "time", lambda: time.time_ns() / 1e9)
        patch.setattr(checkpoint_ids, "_last_v6_timestamp", None)
        yield jump


def act(kind, n, thread, ollama, jump):
    odd, steps, user = ODD[n % len(ODD)], thread.checkpoints(), thread.memories
    questions = [message for message in thread.messages() if message.type == "human"]
    if kind in ("call", "ask"):
        name = "calculate" if kind == "call" else "forget"
        ollama.will(call(name, expression=odd, fact=odd, **{str(odd)[:9]: 1}))
        if thread.send(f"use {n}").ending == "waiting" and n % 3:
            answer = Decision(action="approve", arguments={"fact": 10**25} if n % 2 else None)
            thread.approvals.answer_all(thread.approvals.waiting(), answer).result()
    elif kind == "send":
        ollama.will(f"odd {odd}"[:40])
        thread.send(f"question {n} " + "word " * (n * 4))
    elif kind == "fail":
        ollama.will(fault(500))
        with pytest.raises(ModelError):
            thread.send(f"unanswered {n}")
        assert thread.messages()[-1].text == f"unanswered {n}"
    elif kind == "edit":
        thread.branches.edit(questions[n % len(questions)].id, f"edited {n}").result()
    elif kind == "retry":
        thread.retry().result()
    elif kind == "state" and (messages := thread.state((at := steps[n % len(steps)]).id).messages):
        thread.branches.edit_state(at.id, messages[n % len(messages)].id, "new", drop_later=n % 2)
    elif kind == "switch":
        turns = thread.timeline.turns()[0]
        thread.branches.switch(turns[n % len(turns)].id)
    elif kind == "tag":
        with suppress(InputError):
            thread.timeline.tag(steps[n % len(steps)].id, "İ" * n)
        thread.timeline.annotate(steps[0].id, {"big": 10**20 + n})
    elif kind == "put":
        with suppress(InputError):
            user.store.put((*user.owner(), "x" * (n * 3 + 1)), "k" * (n * 9 + 1), {"text": odd})
    elif kind == "jump":
        jump((n - 70) * 40_000)


def picture(thread):
    def seen(step):
        state = thread.state(step.id).messages
        return step.node, bool(step.next), [(m.text, getattr(m, "tool_calls", 0)) for m in state]

    tags = [*thread.timeline.tags().values()]
    notes = [turn.metadata for turn in thread.timeline.turns()[0]]
    return [*map(seen, thread.timeline.find())], texts(thread.messages()), tags, notes


@SHARED[0]
@pytest.mark.slow
def test_with_a_clock_that_jumps_and_a_model_that_sends_odd_things(
    database, open_workspace, ollama
):
    workspace, names = open_workspace(context=2048), count()

    @settings(max_examples=EXAMPLES)
    @example([("call", n) for n in range(len(ODD))])
    @example([("jump", 0), ("fail", 1), ("ask", 3), ("jump", 99), ("send", 4), ("put", 99)])
    @given(ACTIONS)
    def holds(actions):
        user = workspace.user(f"user {next(names)}")
        user.learning, thread = "off", user.thread("t")
        with clock() as jump:
            thread.send("first")
            for kind, number in actions:
                act(kind, number, thread, ollama, jump)
            assert thread.send("last").text == "You said: last"
            to_markdown(thread).encode()
            copy = workspace.user(user.name, "copies")
            import_user(copy, read_user(export_user(user).encode()))
            read_thread_file(to_json(copy.thread("t")).encode(), SCHEMA)
            assert picture(copy.thread("t")) == picture(thread)
            assert texts(copy.memories.list()) == texts(user.memories.list())

    holds()


def test_a_string_argument_stays_a_string(thread, ollama):
    ollama.will(call("calculate", expression="[1, NaN]"))
    thread.send("go")
    assert thread.messages()[1].tool_calls[0]["args"] == {"expression": "[1, NaN]"}


def test_what_an_older_release_stored_or_exported_is_mended(workspace, alice, thread, ollama):
    thread.send("one")
    asking = AIMessage("", id="a", tool_calls=[{"id": "c", "name": "x", "args": {"x": [1e999]}}])
    workspace.writer.rewrite(thread.record(), thread.record().head, [thread.messages()[0], asking])
    assert thread.send("two").text == "You said: two"
    document = json.loads(to_json(thread).replace('"Infinity"', "Infinity"))
    document["checkpoints"].reverse()
    copy = alice.import_thread(json.dumps(document).encode(), "copy")
    assert texts(copy.messages()) == texts(thread.messages())


def test_long_threads_and_replies_are_within_the_limits(alice):
    thread = alice.import_thread(turns_without_a_summary(110, 1_100_000))  # more than one batch
    again = alice.import_thread(to_json(thread).encode(), "again")
    assert [*map(len, texts(again.messages()))] == [1, 1_100_000, *[1] * 218]
    with pytest.raises(InputError, match="8,000 turns without a summary"):
        read_thread_file(turns_without_a_summary(11_000), SCHEMA)


def test_an_import_that_is_stopped_leaves_nothing(workspace, alice):
    def stop(share):
        if share:
            raise InputError("Stopped")

    with pytest.raises(InputError, match="Stopped"):
        alice.import_thread(turns_without_a_summary(110), report=stop)
    assert alice.threads() == list(workspace.checkpointer.list(None)) == []


@pytest.mark.parametrize("kind", ["json", "csv"])
def test_an_export_of_one_namespace_or_of_nothing_imports(alice, workspace, kind):
    alice.memories.add("€5", namespace="a/b")
    alice.memories.add("other")
    bob = workspace.user("bob").memories
    for namespace in ("nothing", "a"):
        file = export_memories(alice.memories, kind, namespace).encode()
        import_entries(bob, read_entries(f"m.{kind}", file))
    assert texts(bob.list()) == ["€5"]


def test_a_namesake_is_merged_only_when_asked(workspace, alice, thread):
    thread.send("mine")
    file, other = read_user(export_user(alice).encode()), workspace.user("alice", "school")
    other.memories.add("I am another Alice")
    with pytest.raises(ConflictError, match="alice exists already in the tenant school"):
        import_user(other, file)
    assert other.threads() == []
    import_user(other, file, merge=True)
    assert (len(other.threads()), len(other.memories.list())) == (1, 1)
    alice.thread("newer").send("later")
    import_user(alice, file)  # her own export


def test_a_reply_with_too_many_calls_or_no_end_is_cut_short(open_workspace, ollama):
    thread = open_workspace(context=2048).user("alice").thread("t")
    ollama.will(*(call("calculate", expression=f"{n}+1") for n in range(150)))
    assert (thread.send("go").ending, results(thread)) == ("tool_limit", [])
    ollama.will("on " * 4200, {"content": "x" * 600_000})
    assert (reply := thread.send("go on")).ending == "length"
    assert len(reply.text.split()) == 4097
    ollama.will(*[{"content": "x" * 600_000}] * 5)
    assert len(thread.send("and on").text) == 1_200_000
