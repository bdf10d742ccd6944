"""Editing state.

`graph.update_state(config, update)` saves a new checkpoint, as if a node had returned `update`.
So it goes through the reducer: `add_messages` appends a message with a new id, and replaces one
whose id it knows.

Write `correct` and `remove`. Neither should call the model.
"""

from langchain_core.messages import AIMessage, HumanMessage, RemoveMessage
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
    graph.update_state(config, {"messages": [HumanMessage(text)]})  # TODO: this appends


def remove(config, position: int):
    """Take the message at this position out of the thread."""
    raise NotImplementedError  # TODO


if __name__ == "__main__":
    config = {"configurable": {"thread_id": "1"}}
    graph.invoke({"messages": ["I live in Bern"]}, config)
    correct(config, 0, "I live in Oslo")
    print([message.text for message in graph.get_state(config).values["messages"]])
