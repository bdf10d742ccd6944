"""Trimming.

A model reads only so many tokens. `trim_messages` picks those that fit.

Keep each prompt within `BUDGET` tokens, as `count_tokens_approximately` counts them. It should
have the system message, and then as many of the newest messages as fit, starting with one of the
user's. The thread itself must keep every message.
"""

from langchain_core.messages import SystemMessage, trim_messages
from langchain_core.messages.utils import count_tokens_approximately
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph

from threadglass import PracticeModel

model = PracticeModel()
BUDGET = 150


def chat(state: MessagesState):
    prompt = [SystemMessage("Answer briefly."), *state["messages"]]
    # TODO: trim the prompt
    return {"messages": [model.invoke(prompt)]}


builder = StateGraph(MessagesState)
builder.add_node(chat)
builder.add_edge(START, "chat")
graph = builder.compile(checkpointer=InMemorySaver())

if __name__ == "__main__":
    for text in ["My name is Ada", *["Thanks"] * 15, "What is my name?"]:
        state = graph.invoke({"messages": [text]}, {"configurable": {"thread_id": "1"}})
    print(state["messages"][-1].text)
