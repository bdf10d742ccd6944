"""Going back, forking and moving threads of any state."""

import base64
import json
import lzma
from dataclasses import dataclass
from datetime import date
from itertools import count
from typing import TypedDict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as some
from langchain_core.prompt_values import StringPromptValue
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command, Send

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


@pytest.mark.parametrize("how", ["parallel", "goto", "send"])
def test_by_default_an_edit_leaves_the_same_nodes_to_run(how, chat):
    builder = StateGraph(Notes)
    for name in ("b, and", "c", "d"):
        builder.add_node(*logs(name))
    goto = {"goto": ["c", "d"], "send": ["c", Send("d", {"topic": "z"})]}.get(how, [])
    builder.add_node("a", lambda _: Command(goto=goto)).add_edge(START, "a")
    if how == "parallel":
        builder.add_edge(START, "b, and").add_edge("a", "c").add_edge("b, and", "d")
    (thread := chat(builder)).configure(breakpoints=["c"])
    thread.send({"topic": "x"})
    for topic in "yz":
        edited = thread.branches.update_state(thread.record().head, {"topic": topic})
        assert sorted(edited.next.split(", ")) == ["c", "d"]
    thread.retry().result()
    assert thread.turns()[0].fields["log"][-2:] == ["c z", "d z"]


def test_by_default_a_conditional_edge_chooses_again(chat):
    builder = chain(logs("a"), state=Notes).add_node(*logs("x")).add_node(*logs("y"))
    (thread := chat(builder.add_conditional_edges("a", lambda s: s["topic"], ["x", "y"]))).send(
        {"topic": "x"}
    )
    [after_a] = thread.timeline.find(node="a")
    assert thread.branches.update_state(after_a.id, {"topic": "y"}).next == "y"


def test_an_edit_as_json_keeps_the_objects_that_it_did_not_change(chat):
    class State(TypedDict):
        data: dict

    (thread := chat(chain(("a", lambda _: {"data": {"day": date.min, "n": 1}}), state=State))).send(
        {}
    )
    edit = {"data": {"day": "0001-01-01", "n": 2}}
    thread.branches.update_state(thread.record().head, edit, replace=True)
    assert thread.turns()[0].fields == {"data": {"day": date.min, "n": 2}}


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


@dataclass
class Undeclared:
    word: str


def test_an_import_makes_the_users_own_classes_and_no_librarys(open_workspace):
    class State(TypedDict):
        topic: object

    made = [Undeclared("x"), StringPromptValue(text="y")]
    alice = open_workspace(graph=chain(("make", lambda _: {"topic": made}), state=State)).user("a")
    alice.thread("t").send({"topic": 1})
    assert alice.thread("t").turns()[0].fields == {"topic": made}
    copy = alice.import_thread(to_json(alice.thread("t")).encode(), "copy")
    assert copy.turns()[0].fields == {"topic": [made[0], made[1].model_dump()]}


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
