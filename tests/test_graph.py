"""The agent as a LangGraph graph, without the threads around it."""

import numpy as np
import pytest
from langchain_core.messages import AIMessage, HumanMessage, RemoveMessage
from langgraph.graph.message import REMOVE_ALL_MESSAGES
from langgraph.store.memory import InMemoryStore

from threadglass import InputError, Run
from threadglass.agent.graph import build_graph
from threadglass.agent.messages.notes import new_question
from threadglass.agent.state import merge_messages
from threadglass.agent.tools import TOOLS, schema_of

from .support.fake_ollama import call, text_of
from .support.reading import texts


@pytest.fixture
def ask(workspace, thread):
    def invoke(store, text):
        context = thread.context(thread.ensure(), Run())
        start = {"messages": [new_question(text, memory=True)]}
        run = build_graph(None, store).ainvoke(start, context=context)
        return workspace.loop.call(run)["messages"]

    return invoke


def test_it_recalls_from_the_store_that_it_was_compiled_with(ask, workspace, alice, ollama):
    alice.memories.add("My bicycle is purple", pinned=True)
    ask(workspace.store, "What colour is my bicycle?")
    ask(None, "What colour is my bicycle?")
    assert ["purple" in text_of(request) for request in ollama.chats] == [True, False]


def test_another_kind_of_store_is_refused(ask):
    with pytest.raises(InputError, match="needs `workspace"):
        ask(InMemoryStore(), "Hello")


def test_a_query_is_embedded_once_for_all_namespaces(workspace, alice, thread, monkeypatch):
    alice.memories.add("My bicycle is purple")
    workspace.knowledge().add("The canteen closes at three")
    queries = []
    monkeypatch.setattr(workspace.embedder, "query", lambda q: queries.append(q) or np.ones(3))
    alice.learning = "off"
    thread.send("What colour?")
    assert queries == ["What colour?"]


def test_it_searches_only_this_users_namespaces(ask, workspace, alice, monkeypatch):
    alice.memories.add("My bicycle is purple")
    searched, search = [], workspace.store.asearch
    monkeypatch.setattr(
        workspace.store, "asearch", lambda ns, **how: searched.append(ns) or search(ns, **how)
    )
    ask(workspace.store, "What does bob ride?")
    assert searched == [("default", "users", "alice"), ("default", "knowledge")]


def test_without_a_store_it_saves_nothing(ask, alice, ollama):
    ollama.knows("I live in Bern")
    ollama.will(call("remember", fact="I live in Bern"))
    assert ask(None, "I live in Bern")[2].status == "error"
    assert alice.memories.list() == []


def test_the_model_is_never_offered_the_runtime():
    offered = {name: [*schema_of(name)["function"]["parameters"]["properties"]] for name in TOOLS}
    assert offered == {
        "calculate": ["expression"],
        "get_weather": ["place"],
        "remember": ["fact"],
        "forget": ["fact"],
    }


def test_a_model_cannot_supply_its_own_runtime(workspace, thread, ollama):
    bob = workspace.user("bob")
    bob.memories.add("I live in Bern")
    ollama.knows("I keep bees")
    ollama.will(call("remember", fact="I keep bees", runtime={"context": {"account": "bob"}}))
    thread.send("I keep bees")
    assert texts(thread.memories.list()) == ["I keep bees"]
    assert texts(bob.memories.list()) == ["I live in Bern"]


def test_the_reducer_can_remove_all_messages():
    old = [HumanMessage("a", id="a"), AIMessage("b", id="b")]
    update = [AIMessage("c", id="c"), RemoveMessage(REMOVE_ALL_MESSAGES), AIMessage("d", id="d")]
    assert texts(merge_messages(old, [update])) == ["d"]
