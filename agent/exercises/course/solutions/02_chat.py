"""A node that calls a model."""

from typing import Annotated, TypedDict

from langchain_core.messages import AnyMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph, add_messages

from threadglass import PracticeModel

model = PracticeModel()  # any chat model will do, such as ChatOllama(model="qwen3")


class State(TypedDict):  # LangGraph has this ready, as MessagesState
    messages: Annotated[list[AnyMessage], add_messages]


def chat(state: State):
    return {"messages": [model.invoke(state["messages"])]}


builder = StateGraph(State)
builder.add_node(chat)
builder.add_edge(START, "chat")
graph = builder.compile(checkpointer=InMemorySaver())

if __name__ == "__main__":
    for text in ["My name is Ada", "What is my name?"]:
        state = graph.invoke({"messages": [text]}, {"configurable": {"thread_id": "1"}})
        print(state["messages"][-1].text)
