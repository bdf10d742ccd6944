"""A node that calls a model.

A model remembers nothing, so a chat sends it all the messages each time. The reducer
`add_messages` appends new messages to the list.

Write the node `chat`: send the messages to `model`, and return its reply as an update. Then add
the node to the graph, with an edge from `START`.
"""

from typing import Annotated, TypedDict

from langchain_core.messages import AnyMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph, add_messages

from threadglass import PracticeModel

model = PracticeModel()  # any chat model will do, such as ChatOllama(model="qwen3")


class State(TypedDict):  # LangGraph has this ready, as MessagesState
    messages: Annotated[list[AnyMessage], add_messages]


def chat(state: State):
    # TODO: call the model, and return an update
    return {}


builder = StateGraph(State)
# TODO: add the node, and an edge from START to it
graph = builder.compile(checkpointer=InMemorySaver())

if __name__ == "__main__":
    for text in ["My name is Ada", "What is my name?"]:
        state = graph.invoke({"messages": [text]}, {"configurable": {"thread_id": "1"}})
        print(state["messages"][-1].text)
