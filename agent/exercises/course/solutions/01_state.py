"""State and reducers."""

import operator
from typing import Annotated, TypedDict

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph


class Input(TypedDict):
    item: str


class State(TypedDict):
    item: str
    basket: Annotated[list[str], operator.add]
    count: Annotated[int, operator.add]


def add(state: State):
    return {"basket": [state["item"]], "count": 1}


builder = StateGraph(State, input_schema=Input)
builder.add_node(add)
builder.add_edge(START, "add")
graph = builder.compile(checkpointer=InMemorySaver())

if __name__ == "__main__":
    for item in ["tea", "milk"]:
        print(graph.invoke({"item": item}, {"configurable": {"thread_id": "1"}}))
