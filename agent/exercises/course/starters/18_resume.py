"""Resuming after a failure.

A checkpoint is saved after each node, so a failure need cost only the node that was running.

The warehouse is sometimes offline, and `place_order` then tries again. But its customers pay
more than once. Mend `place_order`, and leave the nodes as they are.
"""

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
            pass  # TODO: the next attempt starts all over again
    raise ConnectionError("The warehouse stayed offline")


if __name__ == "__main__":
    print(place_order("tea", {"configurable": {"thread_id": "1"}}), "Paid for:", payments)
