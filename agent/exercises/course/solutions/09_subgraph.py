"""A subgraph."""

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


def measure(state: MessagesState):
    result = counter.invoke({"text": state["messages"][-1].text})
    return {"messages": [AIMessage(f"{result['words']} words")]}


builder = StateGraph(MessagesState)
builder.add_node(measure)
builder.add_edge(START, "measure")
graph = builder.compile(checkpointer=InMemorySaver())

if __name__ == "__main__":
    state = graph.invoke({"messages": ["A well-known graph"]}, {"configurable": {"thread_id": "1"}})
    print(state["messages"][-1].text)
