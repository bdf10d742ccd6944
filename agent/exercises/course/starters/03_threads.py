"""A checkpointer and thread_ids.

A checkpointer saves the state after each step, under the `thread_id` in the run's config. The next
run with that `thread_id` starts from there.

This chat forgets every message. Make `send` continue the thread that it is given, and no other.
Run this file to try it: the chat page brings a checkpointer of its own.
"""

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph

from threadglass import PracticeModel

model = PracticeModel()


def chat(state: MessagesState):
    return {"messages": [model.invoke(state["messages"])]}


builder = StateGraph(MessagesState)
builder.add_node(chat)
builder.add_edge(START, "chat")
graph = builder.compile()  # TODO: give it a checkpointer


def send(text: str, thread_id: str) -> str:
    state = graph.invoke({"messages": [text]})  # TODO: name the thread
    return state["messages"][-1].text


if __name__ == "__main__":
    send("My name is Ada", "one")
    print(send("What is my name?", "one"))
    print(send("What is my name?", "two"))
