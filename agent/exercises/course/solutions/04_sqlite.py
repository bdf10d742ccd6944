"""SQLite across a restart."""

import sqlite3

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, MessagesState, StateGraph

from threadglass import PracticeModel

model = PracticeModel()


def chat(state: MessagesState):
    return {"messages": [model.invoke(state["messages"])]}


builder = StateGraph(MessagesState)
builder.add_node(chat)
builder.add_edge(START, "chat")


def open_graph(path: str):
    """The compiled graph, with its checkpoints in the file at `path`."""
    connection = sqlite3.connect(path, check_same_thread=False)
    return builder.compile(checkpointer=SqliteSaver(connection))


if __name__ == "__main__":
    state = open_graph("chats.db").invoke(
        {"messages": ["Hi"]}, {"configurable": {"thread_id": "1"}}
    )
    print(len(state["messages"]), "messages")
