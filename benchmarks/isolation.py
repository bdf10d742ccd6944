"""The isolation check on three graphs, beside as many plain turns with an instant fake model."""

import logging
import statistics
import time

from langchain_core.language_models import FakeListChatModel
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import MessagesState, StateGraph

from tests.isolation.custom import twins
from tests.support.app import python
from threadglass import check_isolation

GRAPHS = {
    "Facts in the store, sound": lambda: twins.one_namespace_for_tastes(True),
    "Facts in the store, leaky": lambda: twins.one_namespace_for_tastes(False),
    "Memory tools, sound": lambda: twins.one_namespace_through_a_tool(True),
}


def median_seconds(work):
    def once():
        started = time.perf_counter()
        work()
        return time.perf_counter() - started

    return statistics.median(once() for _ in range(3))


def plain_turns():
    model = FakeListChatModel(responses=["Fine."])
    builder = StateGraph(MessagesState).set_entry_point("chat")
    builder.add_node("chat", lambda state: {"messages": [model.invoke(state["messages"])]})
    graph = builder.compile(InMemorySaver())
    for turn in range(150):
        graph.invoke({"messages": [("user", "Hello")]}, {"configurable": {"thread_id": turn % 4}})


def main():
    logging.disable(logging.WARNING)
    baseline = median_seconds(plain_turns)
    command = "-m", "agent", "check-isolation", "--graph", "examples:facts"
    works = {name: lambda make=make: check_isolation(make()) for name, make in GRAPHS.items()}
    works["The command, on `examples:facts`"] = lambda: python(*command).check_returncode()
    print("| | Seconds | Ratio |\n| --- | --- | --- |")
    for name, work in works.items():
        print(f"| {name} | {(seconds := median_seconds(work)):.1f} | {seconds / baseline:.1f} |")


if __name__ == "__main__":
    main()
