"""Small graphs, as other people write them."""

import operator
from typing import Annotated, TypedDict

from langchain_core.messages import AIMessage
from langgraph.graph import START, MessagesState, StateGraph

SHOUT = """
from langchain_core.messages import AIMessage
from langgraph.graph import START, MessagesState, StateGraph

def shout(state):
    return {"messages": [AIMessage(state["messages"][-1].text.upper())]}

builder = StateGraph(MessagesState).add_node(shout).add_edge(START, "shout")
"""


class Appended(TypedDict):
    messages: Annotated[list, operator.add]


class Notes(TypedDict):
    topic: str
    log: Annotated[list[str], operator.add]


def chain(*nodes, state=MessagesState, **options):
    builder = StateGraph(state, **options).add_sequence(nodes)
    return builder.add_edge(START, next(iter(builder.nodes)))


def says(text):
    return {"messages": [AIMessage(str(text))]}


def shout(state):
    return says(state["messages"][-1].text.upper())


def logs(name):
    return name, lambda state: {"log": [f"{name} {state['topic']}"]}
