"""State and reducers.

A node returns an update, and each field's *reducer* decides what the update does. With no
reducer, it replaces the old value.

This basket forgets. Make `basket` keep every item of a thread, and make `count` count them.
`item` should still hold only the newest.
"""

import operator
from typing import Annotated, TypedDict

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph


class Input(TypedDict):
    item: str


class State(TypedDict):
    item: str
    basket: list[str]  # TODO: give these two fields a reducer
    count: int


def add(state: State):
    return {"basket": [state["item"]], "count": 1}


builder = StateGraph(State, input_schema=Input)
builder.add_node(add)
builder.add_edge(START, "add")
graph = builder.compile(checkpointer=InMemorySaver())

if __name__ == "__main__":
    for item in ["tea", "milk"]:
        print(graph.invoke({"item": item}, {"configurable": {"thread_id": "1"}}))
