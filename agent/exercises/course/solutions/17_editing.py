"""Editing state."""

from langchain_core.messages import RemoveMessage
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


def correct(config, position: int, text: str):
    """Change the words of the message at this position. It may be the user's or the model's."""
    message = graph.get_state(config).values["messages"][position]
    graph.update_state(config, {"messages": [message.model_copy(update={"content": text})]})


def remove(config, position: int):
    """Take the message at this position out of the thread."""
    message = graph.get_state(config).values["messages"][position]
    graph.update_state(config, {"messages": [RemoveMessage(id=message.id)]})


if __name__ == "__main__":
    config = {"configurable": {"thread_id": "1"}}
    graph.invoke({"messages": ["I live in Bern"]}, config)
    correct(config, 0, "I live in Oslo")
    print([message.text for message in graph.get_state(config).values["messages"]])
