"""Parallel nodes.

Nodes that have an edge from the same place run at the same time, as one step. Their updates are
merged when all of them have ended.

This graph asks three shops one after another. Ask them all at once, and then choose once.
"""

import operator
import time
from typing import Annotated, TypedDict

from langgraph.graph import START, StateGraph

SHOPS = ["north", "south", "west"]


class Input(TypedDict):
    item: str


class State(Input):
    offers: dict[str, int]  # the price at each shop
    best: str


def price_at(shop: str, item: str) -> int:
    time.sleep(1)  # a slow web site
    return sum(map(ord, shop + item)) % 50


def node_for(shop: str):
    def ask(state: State):
        offer = {shop: price_at(shop, state["item"])}
        return {"offers": state.get("offers", {}) | offer}

    return ask


def choose(state: State):
    return {"best": min(state["offers"], key=state["offers"].get)}


builder = StateGraph(State, input_schema=Input)
builder.add_node(choose)
for shop in SHOPS:
    builder.add_node(shop, node_for(shop))
# TODO: fan out from START, and join at "choose"
builder.add_edge(START, "north")
builder.add_edge("north", "south")
builder.add_edge("south", "west")
builder.add_edge("west", "choose")
graph = builder.compile()

if __name__ == "__main__":
    print(graph.invoke({"item": "tea"}))
