"""Resuming after a failure."""

from typing import TypedDict

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph

payments = []
outages = ["The warehouse is offline"]  # each makes one attempt to ship fail


class Input(TypedDict):
    item: str


class State(Input):
    status: str


def pay(state: State):
    payments.append(state["item"])
    return {"status": "paid"}


def ship(state: State):
    if outages:
        raise ConnectionError(outages.pop())
    return {"status": "shipped"}


builder = StateGraph(State, input_schema=Input)
builder.add_sequence([pay, ship])
builder.add_edge(START, "pay")
graph = builder.compile(checkpointer=InMemorySaver())


def place_order(item: str, config):
    order = {"item": item}
    for _ in range(5):
        try:
            return graph.invoke(order, config)
        except ConnectionError:
            order = None
    raise ConnectionError("The warehouse stayed offline")


if __name__ == "__main__":
    print(place_order("tea", {"configurable": {"thread_id": "1"}}), "Paid for:", payments)
