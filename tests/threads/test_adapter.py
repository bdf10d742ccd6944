"""Threads over a graph that shares nothing with our agent."""

import pytest
from langchain_core.messages import AIMessage
from langgraph.graph import START, MessagesState, StateGraph, add_messages

from threadglass import Reply, Workspace, to_json
from threadglass.agent.threads.graph_adapter import GraphSchema

from ..support.reading import texts


def shout(state):
    return {"messages": [AIMessage(state["messages"][-1].text.upper())]}


class Shouting:
    schema = GraphSchema({"shout": "shouting"}, lambda old, writes: add_messages(old, writes[0]))

    def __init__(self, graph):
        self.graph = graph

    def input(self, run, messages):
        return {"messages": [run.question]} if run.question else None

    def reply(self, messages):
        return Reply(messages[-1].text, "none", "complete")

    def as_node(self, node, messages):
        return ("shout", []) if messages[-1].type == "ai" else (START, ["shout"])

    def parts(self, context):
        return {}

    def context(self, *_):
        return None

    check_message = check_tools = after_run = context


class ShoutingWorkspace(Workspace):
    def compile(self):
        builder = StateGraph(MessagesState).add_node(shout).add_edge(START, "shout")
        return builder.compile(self.checkpointer)

    def adapt(self):
        return Shouting(self.graph)


@pytest.fixture
def alice():
    with ShoutingWorkspace.open() as workspace:
        yield workspace.user("alice")


def test_it_can_chat_branch_fork_and_move(alice, thread):
    assert [thread.send(text).text for text in ("one", "two")] == ["ONE", "TWO"]
    assert [step.node for step in thread.checkpoints(3)] == ["shout", START, "input"]

    thread.branches.edit(thread.messages()[2].id, "three").result()
    assert thread.branches.regenerate().result().text == "THREE"
    assert len(thread.timeline.all_turns()) == 4

    for copy in (thread.fork("fork"), alice.import_thread(to_json(thread).encode(), "import")):
        copy.send("four")
        assert texts(copy.messages()) == ["one", "ONE", "three", "THREE", "four", "FOUR"]
    assert [match.thread.thread_id for match in alice.search_threads("four")] == ["import", "fork"]
