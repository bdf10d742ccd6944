"""Going back, forking and moving threads of any state."""

import base64
import json
import lzma
from dataclasses import dataclass
from itertools import count
from typing import TypedDict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as some
from langgraph.graph import START, MessagesState, StateGraph

from threadglass import InputError, to_json, to_markdown
from threadglass.agent.checkpoints.diff import ABSENT, diff

from ..support.backends import ALL, stored_in
from ..support.graphs import Appended, Notes, chain, logs, shout
from ..support.reading import texts

ACTIONS = some.tuples(
    some.sampled_from(["send", "edit", "regenerate", "fork", "move"]), some.integers(0, 9)
)


@stored_in(ALL)
@pytest.mark.parametrize("state", [MessagesState, Appended])
def test_any_path_through_the_branches_gives_the_expected_chat(state, open_workspace):
    alice, numbers = open_workspace(graph=chain(shout, state=state)).user("alice"), count()

    @settings(max_examples=8)
    @given(some.lists(ACTIONS, min_size=3, max_size=7))
    def walk(actions):
        thread, asked = alice.thread(), ["first"]
        thread.send("first")
        for action, number in actions:
            place, text = number % len(asked), f"word{next(numbers)}"
            question = thread.turns()[place].question.id
            if action == "send":
                thread.send(text)
                asked.append(text)
            elif action == "edit":
                thread.branches.edit(question, text).result()
                asked[place:] = [text]
            elif action == "regenerate":
                thread.branches.regenerate(question).result()
                del asked[place + 1 :]
            elif action == "fork":
                thread = thread.fork(text, through=question)
                del asked[place + 1 :]
            else:
                thread = alice.import_thread(to_json(thread).encode(), text)
            assert texts(thread.messages()) == [t for text in asked for t in (text, text.upper())]
            assert [(t.question.text, *texts(t.messages)) for t in thread.turns()] == [
                (text, text.upper()) for text in asked
            ]

    walk()


def test_search_finds_messages_inputs_and_fields(open_workspace):
    graph = chain(("draft", lambda state: {"topic": "marzipan cake"}), state=Notes)
    alice = open_workspace(graph=graph).user("alice")
    alice.thread("t").send({"topic": "almonds"})
    assert [len(alice.search_threads(word)) for word in ("almonds", "marzipan", "rye")] == [1, 1, 0]
    assert "marzipan cake" in to_markdown(alice.thread("t"))


def test_the_node_of_an_edit_decides_what_runs_next(chat):
    thread = chat(chain(*map(logs, "abc"), state=Notes))
    thread.send({"topic": "x"})
    [after_a] = thread.timeline.find(node="a")
    assert thread.branches.update_state(after_a.id, {"topic": "y"}).next == "b"
    edited = thread.branches.update_state(after_a.id, {"log": ["mine"]}, "b", replace=True)
    assert edited.next == "c"
    thread.retry().result()
    assert thread.turns()[0].fields["log"] == ["mine", "c x"]
    assert thread.state(after_a.id).values["log"] == ["a x"]
    with pytest.raises(InputError, match="no field called nope"):
        thread.branches.update_state(after_a.id, {"nope": 1})


@pytest.mark.parametrize("state", [MessagesState, Appended])
def test_editing_a_message_does_not_repeat_the_others(state, chat):
    (thread := chat(chain(shout, state=state))).send("hi")
    thread.branches.edit_state(thread.record().head, thread.messages()[1].id, "Hello")
    assert texts(thread.messages()) == ["hi", "Hello"]


@stored_in(ALL)
def test_each_tasks_writes_and_a_subgraphs_steps(example):
    thread = example("trip").user("alice").thread("t")
    thread.send({"city": "Oslo", "days": 1})
    fork = thread.fork("while waiting")
    thread.answer("yes").result()
    history = thread.history()
    booked, added, priced, started = (history.get(step.id) for step in thread.checkpoints(4))
    assert sorted((t.node, t.writes[0][1][0]["euros"]) for t in history.tasks(started, priced)) == [
        ("price", euros) for euros in (20, 35, 90)
    ]
    [[subgraph]] = [task.subgraphs for task in history.tasks(added, booked)]
    steps = history.steps(subgraph)
    assert [history.made_by(s, history.parent_of(s)) for s in steps][:2] == ["pay", "confirm"]
    assert history.values(steps[1])["outcome"] == "agreed"

    fork.answer("no").result()
    assert [t.turns()[0].fields["outcome"] for t in (thread, fork)] == ["booked", "not booked"]


def test_parallel_nodes_and_their_join(chat):
    builder = StateGraph(Notes)
    for name in ("left", "right", "both"):
        builder.add_node(*logs(name))
    builder.add_edge(START, "left").add_edge(START, "right").add_edge(["left", "right"], "both")
    (thread := chat(builder)).send({"topic": "x"})
    history, rows = thread.history(), thread.checkpoints(3)
    joined, parallel, start = (history.get(row.id) for row in rows)
    assert (rows[1].node, parallel.next) == ("left, right", ["both"])
    assert {t.node: t.writes for t in history.tasks(start, parallel)} == {
        name: [("log", [f"{name} x"])] for name in ("left", "right")
    }
    assert [task.node for task in history.tasks(parallel, joined)] == ["both"]


def test_a_diff_names_each_change():
    before = {"a": {"b": 1, "same": 2}, "gone": 0, "list": [{"id": 1}, {"id": 2, "x": 0}]}
    after = {"a": {"b": True, "same": 2}, "list": [{"id": 2, "x": 5}, {"id": 3}]}
    assert diff(before, after) == [
        ("a.b", 1, True),
        ("gone", 0, ABSENT),
        ("list[0]", {"id": 1}, ABSENT),
        ("list[0].x", 0, 5),
        ("list[1]", ABSENT, {"id": 3}),
    ]


MADE = []


@dataclass
class Undeclared:
    word: str

    def __post_init__(self):
        MADE.append(self.word)


def test_an_import_makes_only_the_classes_that_the_state_declares(open_workspace):
    class State(TypedDict):
        topic: object

    graph = chain(("make", lambda state: {"topic": Undeclared("x")}), state=State)
    alice = open_workspace(graph=graph).user("alice")
    alice.thread("t").send({"topic": 1})
    file = to_json(alice.thread("t")).encode()
    MADE.clear()
    copy = alice.import_thread(file, "copy")
    assert (copy.turns()[0].fields, MADE) == ({"topic": {"word": "x"}}, [])


@pytest.mark.parametrize("data", [b"", b"\0" * 7 + b"\1x", b"\xff" * 9], ids=repr)
def test_a_damaged_or_foreign_file_imports_nothing(data, open_workspace):
    alice = open_workspace(graph=chain(shout)).user("alice")
    alice.thread("t").send("hi")
    file = json.loads(to_json(alice.thread("t")))
    with pytest.raises(InputError):
        packed = base64.b64encode(lzma.compress(data)).decode()
        alice.import_thread(json.dumps(file | {"data": packed}).encode(), "copy")
    other = open_workspace(graph=chain(logs("a"), state=Notes)).user("alice")
    with pytest.raises(InputError, match="another graph's"):
        other.import_thread(json.dumps(file).encode())
    assert (len(alice.threads()), other.threads()) == (1, [])
