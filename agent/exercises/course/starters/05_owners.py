"""Whose thread is it?

A checkpointer knows nothing of users: whoever names a thread gets it.

Users name their own chats here, and two of them have one called "work". Mend `send`, so that each
user's chats are their own. Names can hold any character.
"""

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
    # TODO: the checkpointer ignores user_id
    config = {"configurable": {"thread_id": chat_name, "user_id": user}}
    return graph.invoke({"messages": [text]}, config)["messages"][-1].text


if __name__ == "__main__":
    send("ada", "work", "My name is Ada")
    print(send("bob", "work", "What is my name?"))
