"""SQLite across a restart.

`InMemorySaver` ends with the process. `SqliteSaver` writes the same checkpoints into a file.

Change `open_graph` so that a chat goes on after the program is started again. Then run this file
twice, and watch the number grow.
"""

import sqlite3

from langgraph.checkpoint.memory import InMemorySaver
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
    return builder.compile(checkpointer=InMemorySaver())  # TODO


if __name__ == "__main__":
    state = open_graph("chats.db").invoke(
        {"messages": ["Hi"]}, {"configurable": {"thread_id": "1"}}
    )
    print(len(state["messages"]), "messages")
