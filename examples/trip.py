"""Prices a trip. It has no messages and no model, but `Send`, a subgraph and an `interrupt`."""

import operator
import time
from typing import Annotated, TypedDict

from langgraph.graph import START, StateGraph
from langgraph.types import Send, interrupt

DAILY_PRICES = {"hotel": 90, "food": 35, "tickets": 20}


class Request(TypedDict):
    city: str
    days: int


class Trip(Request):
    costs: Annotated[list[dict], operator.add]  # parallel nodes may all write to it
    total: int
    outcome: str


class Booking(TypedDict):
    city: str
    total: int
    outcome: str


def each_cost(trip: Trip) -> list[Send]:
    return [Send("price", {"item": item, "days": trip["days"]}) for item in DAILY_PRICES]


def price(job: dict) -> dict:
    time.sleep(0.5)  # as if it asked a service
    return {"costs": [{"item": job["item"], "euros": DAILY_PRICES[job["item"]] * job["days"]}]}


def add_up(trip: Trip) -> dict:
    # The list also holds the costs of this thread's earlier trips.
    return {"total": sum(cost["euros"] for cost in trip["costs"][-len(DAILY_PRICES) :])}


def confirm(booking: Booking) -> dict:
    answer = interrupt(f"Book {booking['city']} for {booking['total']} euros? Say yes or no.")
    return {"outcome": "agreed" if str(answer).lower() == "yes" else "declined"}


def pay(booking: Booking) -> dict:
    return {"outcome": "booked" if booking["outcome"] == "agreed" else "not booked"}


book = StateGraph(Booking).add_sequence([confirm, pay]).add_edge(START, "confirm")

builder = StateGraph(Trip, input_schema=Request)
builder.add_sequence([price, add_up, ("book", book.compile())])
builder.add_conditional_edges(START, each_cost, ["price"])
graph = builder.compile()
