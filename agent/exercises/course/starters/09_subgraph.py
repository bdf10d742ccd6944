"""A subgraph.

A compiled graph can run inside another. Added directly as a node, it gets only the fields that
both states share.

`counter` takes `text` and gives `words`, but the chat has only `messages`. Mend the chat so that
it replies "3 words" to a message of three. Use `counter`, and do not change it.
"""

from typing import TypedDict

from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph


class Counting(TypedDict):
    text: str
    words: int


def clean(state: Counting):
    return {"text": state["text"].replace("-", " ")}


def count(state: Counting):
    return {"words": len(state["text"].split())}


counter = StateGraph(Counting).add_sequence([clean, count]).add_edge(START, "clean").compile()

builder = StateGraph(MessagesState)
builder.add_node("measure", counter)  # TODO: the two states have no field in common
builder.add_edge(START, "measure")
graph = builder.compile(checkpointer=InMemorySaver())

if __name__ == "__main__":
    state = graph.invoke({"messages": ["A well-known graph"]}, {"configurable": {"thread_id": "1"}})
    print(state["messages"][-1].text)
