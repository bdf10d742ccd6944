"""Turns on a graph of your own: streaming, stopping, failing, interrupts and breakpoints."""

import asyncio
import json
import operator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, TypedDict

import pytest
from langchain_core.messages import RemoveMessage
from langgraph.graph import START, StateGraph, add_messages
from langgraph.graph.message import REMOVE_ALL_MESSAGES
from langgraph.types import interrupt
from langsmith.utils import get_env_var
from pydantic import BaseModel

from threadglass import ConflictError, GraphError, InputError, Step, Token, ToolAnswered, ToolCalled

from ..support.backends import ALL, SHARED, stored_in
from ..support.fake_ollama import Gate, call
from ..support.graphs import SHOUT, Notes, chain, logs, says, shout
from ..support.http import eventually
from ..support.reading import texts, wait_for_words


@stored_in(ALL)
def test_the_tutorial_agent_streams_and_uses_its_tool(example, ollama):
    thread = example("tutorial").user("alice").thread("t")
    ollama.will(call("multiply", a=6, b=7))
    ollama.will("It is 42")
    events = [*thread.stream("What is 6*7?")]
    assert [e.node for e in events if isinstance(e, Step)] == ["assistant", "tools", "assistant"]
    assert [e.call["args"] for e in events if isinstance(e, ToolCalled)] == [{"a": 6, "b": 7}]
    assert [e.result.text for e in events if isinstance(e, ToolAnswered)] == ["42"]
    tokens = texts(e for e in events if isinstance(e, Token))
    assert len(tokens) > 1 and "".join(tokens) == events[-1].text == "It is 42"
    assert texts(thread.messages()) == ["What is 6*7?", "", "42", "It is 42"]

    calls = thread.calls(thread.turns()[0].steps)
    assert [(each.node, each.kind) for each in calls] == [("assistant", "model")] * 2
    for made, sent in zip(calls, ollama.chats, strict=True):
        assert [m["content"] for m in made.request] == [
            m.get("content", "") for m in sent["messages"]
        ]
        assert made.options["tools"][0]["function"]["name"] == "multiply"


def test_stop_keeps_the_words_and_the_turn_can_go_on(example, ollama):
    thread = example("tutorial").user("alice").thread("t")
    ollama.will("One two ", gate := Gate(), "three")
    wait_for_words(run := thread.start("Count"), 2)
    assert run.activity.running == ["assistant"]
    assert [step.checkpoint.node for step in run.saved] == ["input", START]
    thread.stop()
    assert (run.result().ending, run.result().text.split()) == ("stopped", ["One", "two"])
    gate.set()
    assert thread.retry().result().text == "You said: Count"
    assert texts(thread.messages()) == ["Count", "You said: Count"]


def test_stop_at_once_loses_no_message(chat):
    async def slow(state):
        await asyncio.sleep(60)

    thread = chat(chain(slow))
    for text in ("one", "two"):
        (run := thread.start(text)).stop()
        assert run.result().ending == "stopped"
    assert texts(thread.messages()) == ["one", "two"]


@pytest.mark.parametrize("error", [ValueError("no luck"), SystemExit("no luck")], ids=repr)
def test_a_failing_node_is_named_and_can_be_retried(error, chat):
    errors = [error]

    def flaky(state):
        if errors:
            raise errors.pop()

    thread = chat(chain(flaky, shout))
    with pytest.raises(GraphError, match=r"at graphs/test_running.py, line \d+. .*no luck"):
        thread.send("hi")
    assert "no luck" in thread.record().problem
    assert thread.retry().result().text == "HI"


def test_the_user_and_tenant_reach_config_and_context(open_workspace):
    @dataclass
    class Context:
        customer: str
        tenant_id: str
        limit: int
        tone: str = "dry"

    def tell(state, config, runtime):
        return says((config["configurable"]["customer"], *vars(runtime.context).values()))

    graph = chain(tell, context_schema=Context)
    workspace = open_workspace(graph=graph, user_key="customer", graph_context={"limit": "3"})
    thread = workspace.user("Bob", "acme").thread("t")
    assert thread.send("hi").text == "('Bob', 'Bob', 'acme', 3, 'dry')"
    thread.configure(context={"tone": "warm"})
    assert thread.send("hi").text.endswith("'warm')")
    for name in ("customer", "tenant_id", "limit"):
        with pytest.raises(InputError, match="can set tone"):
            thread.configure(context={name: "alice"})


def test_input_is_checked_against_its_schema(example):
    thread = example("trip").user("alice").thread("t")
    for given, cause in [({"days": "many"}, "days is not valid"), ({"x": 1}, "city, days")]:
        with pytest.raises(InputError, match=cause):
            thread.send(given)
    assert thread.record() is None


@stored_in(SHARED)
def test_an_interrupt_in_a_subgraph_is_answered_after_a_restart(example):
    with example("trip") as workspace:
        reply = workspace.user("alice").thread("t").send({"city": "Oslo", "days": "2"})
        assert reply.ending == "waiting"
    thread = example("trip").user("alice").thread("t")
    [asked] = (waiting := thread.approvals.waiting()).interrupts
    assert (asked.node, asked.value[:17]) == ("book › confirm", "Book Oslo for 290")
    thread.answer("yes").result()
    assert thread.turns()[0].fields["outcome"] == "booked"
    assert [step.node for step in thread.checkpoints(3)] == ["book", "add_up", "price ×3"]
    with pytest.raises(ConflictError):
        thread.answer("no", waiting.id)


@pytest.mark.parametrize("value", [False, None, 0, "", {}, {"a": [1]}], ids=repr)
def test_any_json_answers_an_interrupt(value, chat):
    thread = chat(chain(("ask", lambda state: says(repr(interrupt({"why": "?"}))))))
    thread.send("hi")
    assert thread.answer(value).result().text == repr(value)


def test_parallel_interrupts_are_answered_one_by_one(chat):
    builder, ran = StateGraph(Notes), []

    def asks(name):
        return lambda state: ran.append(answer := interrupt(name)) or {"log": [answer]}

    for name in "ab":
        builder.add_node(name, asks(name)).add_edge(START, name)
    (thread := chat(builder)).send({"topic": "x"})
    ids = {each.value: each.id for each in thread.approvals.waiting().interrupts}
    thread.answer_each({ids["b"]: "B"}).result()
    assert [each.value for each in thread.approvals.waiting().interrupts] == ["a"]
    thread.answer("A").result()
    assert (thread.turns()[0].fields["log"], ran) == (["A", "B"], ["B", "A"])


def test_a_subgraph_may_keep_no_checkpoints(chat):
    inner = chain(shout).compile(checkpointer=False)
    assert chat(chain(("outer", lambda state: inner.invoke(state)))).send("hi").text == "HI"


def test_nothing_is_traced_whatever_the_projects_env_says(write, chat):
    write("g.py", SHOUT.replace('state["messages"][-1].text.upper()', "str(tracing_is_enabled())"))
    write("g.py", Path("g.py").read_text() + "from langsmith.utils import tracing_is_enabled")
    env = {"LANGSMITH_TRACING": "true", "LANGSMITH_ENDPOINT": "http://127.0.0.1:1"}
    write("langgraph.json", json.dumps({"graphs": {"g": "g.py:builder"}, "env": env}))
    get_env_var.cache_clear()
    try:
        assert chat(".").send("hi").text == "False"
    finally:
        get_env_var.cache_clear()


def test_a_node_that_returned_something_wrong_runs_again_on_retry(chat):
    answers = ["not a list", ["mended"]]
    thread = chat(chain(("a", lambda _: {"log": answers.pop(0)}), state=Notes))
    with pytest.raises(GraphError, match=r"after the node a\. TypeError"):
        thread.send({"topic": "x"})
    thread.retry().result()
    assert thread.turns()[0].fields == {"log": ["mended"]}


def test_a_state_that_fails_validation_can_be_read_and_mended(chat):
    class State(BaseModel):
        n: int = 0

    thread = chat(
        chain(("a", lambda _: {"n": "many"}), ("b", lambda s: {"n": s.n + 1}), state=State)
    )
    with pytest.raises(GraphError, match=r"after the node a\. ValidationError"):
        thread.send({"n": 1})
    assert thread.turns()[0].fields == {"n": "many"}
    thread.branches.update_state(thread.record().head, {"n": 5})
    assert thread.retry().result().text == '{"n": 6}'


def test_the_same_answer_twice_is_still_an_answer(chat):
    class State(TypedDict):
        question: str
        answer: int

    thread = chat(chain(("a", lambda _: {"answer": 42}), state=State))
    assert [thread.send({"question": q}).text for q in "xy"] == ['{"answer": 42}'] * 2
    assert [turn.fields for turn in thread.turns()] == [{"answer": 42}] * 2


def test_a_state_with_no_schema_of_fields(chat):
    assert (
        chat(chain(("a", lambda s: {"n": s["n"] + 1}), state=dict)).send({"n": 1}).text
        == '{"n": 2}'
    )
    listed = chain(("b", lambda s: [("ai", "hello")]), state=Annotated[list, add_messages])
    assert chat(listed).send("hi").text == "hello"


def test_a_reply_that_is_summarised_away_stays_in_the_chat(chat):
    thread = chat(
        chain(shout, ("trim", lambda _: {"messages": [RemoveMessage(REMOVE_ALL_MESSAGES)]}))
    )
    assert [thread.send(text).text for text in "ab"] == ["A", "B"]
    assert [texts(turn.messages) for turn in thread.turns()] == [["A"], ["B"]]


def test_messages_are_sent_as_the_schema_declares_them(chat):
    class Dicts(TypedDict):
        messages: Annotated[list[dict], operator.add]

    class Strings(TypedDict):
        messages: list[str]

    def echo(state):
        return {"messages": [{"role": "assistant", "content": state["messages"][-1]["content"]}]}

    thread = chat(chain(echo, state=Dicts))
    assert [thread.send("hi").text for _ in range(2)] == ["hi", "hi"]
    assert [[m.type for m in turn.messages] for turn in thread.turns()] == [["ai"], ["ai"]]
    thread = chat(chain(("join", lambda s: {"messages": ["".join(s["messages"])]}), state=Strings))
    assert thread.send({"messages": ["a", "b"]}).text == "ab"


def test_breakpoints_and_stepping(chat):
    thread = chat(chain(*map(logs, "abcd"), state=Notes))
    with pytest.raises(InputError, match="no node called z"):
        thread.configure(breakpoints=["z"])
    thread.configure(breakpoints=["b"])
    assert thread.send({"topic": "x"}).ending == "paused"
    assert (at := thread.checkpoints(1)[0]).next == "b"
    assert thread.branches.resume(at.id, one_step=True).result().ending == "paused"
    assert thread.checkpoints(1)[0].next == "c"
    assert thread.retry().result().ending == "complete"
    assert thread.turns()[0].fields["log"] == ["a x", "b x", "c x", "d x"]
    assert len(thread.timeline.all_turns()) == 1


def test_messages_sent_at_once_run_in_order(chat):
    gate = Gate()
    thread = chat(chain(("wait", lambda state: gate.wait(30) and None), shout))
    runs = [thread.start(text) for text in "abc"]
    eventually(lambda: runs[0].activity.running)
    gate.set()
    assert [run.result().text for run in runs] == ["A", "B", "C"]
    assert "".join(texts(thread.messages())) == "aAbBcC"
