"""A checkpointer and thread_ids."""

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


def send(text: str, thread_id: str) -> str:
    state = graph.invoke({"messages": [text]}, {"configurable": {"thread_id": thread_id}})
    return state["messages"][-1].text


if __name__ == "__main__":
    send("My name is Ada", "one")
    print(send("What is my name?", "one"))
    print(send("What is my name?", "two"))
