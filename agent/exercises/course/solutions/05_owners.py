"""Whose thread is it?"""

import json

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph

from threadglass import PracticeModel

model = PracticeModel()


def chat(state: MessagesState):
    return {"messages": [model.invoke(state["messages"])]}


builder = StateGraph(MessagesState)
builder.add_node(chat)
builder.add_edge(START, "chat")
graph = builder.compile(checkpointer=InMemorySaver())


def send(user: str, chat_name: str, text: str) -> str:
    config = {"configurable": {"thread_id": json.dumps([user, chat_name])}}
    return graph.invoke({"messages": [text]}, config)["messages"][-1].text


if __name__ == "__main__":
    send("ada", "work", "My name is Ada")
    print(send("bob", "work", "What is my name?"))
