"""The usual first agent: a model, a tool, and a loop between them. It needs Ollama."""

import operator
import os
from typing import Annotated, TypedDict

from langchain_core.messages import AnyMessage
from langchain_core.tools import tool
from langchain_ollama import ChatOllama
from langgraph.graph import START, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition


class State(TypedDict):
    messages: Annotated[list[AnyMessage], operator.add]  # what a node returns is appended


@tool
def multiply(a: int, b: int) -> int:
    """Multiply two whole numbers."""
    return a * b


model = ChatOllama(model=os.getenv("OLLAMA_MODEL", "qwen3"), base_url=os.getenv("OLLAMA_BASE_URL"))


def assistant(state: State) -> State:
    return {"messages": [model.bind_tools([multiply]).invoke(state["messages"])]}


builder = StateGraph(State)
builder.add_node(assistant)
builder.add_node("tools", ToolNode([multiply]))
builder.add_edge(START, "assistant")
builder.add_conditional_edges("assistant", tools_condition)
builder.add_edge("tools", "assistant")
graph = builder.compile()
