"""Parallel nodes."""

import operator
import time
from typing import Annotated, TypedDict

from langgraph.graph import START, StateGraph

SHOPS = ["north", "south", "west"]


class Input(TypedDict):
    item: str


class State(Input):
    offers: Annotated[dict[str, int], operator.or_]  # the price at each shop
    best: str


def price_at(shop: str, item: str) -> int:
    time.sleep(1)  # a slow web site
    return sum(map(ord, shop + item)) % 50


def node_for(shop: str):
    def ask(state: State):
        offer = {shop: price_at(shop, state["item"])}
        return {"offers": offer}

    return ask


def choose(state: State):
    return {"best": min(state["offers"], key=state["offers"].get)}


builder = StateGraph(State, input_schema=Input)
builder.add_node(choose)
for shop in SHOPS:
    builder.add_node(shop, node_for(shop))
    builder.add_edge(START, shop)
builder.add_edge(SHOPS, "choose")
graph = builder.compile()

if __name__ == "__main__":
    print(graph.invoke({"item": "tea"}))
