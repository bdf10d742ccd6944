"""Trimming."""

from langchain_core.messages import SystemMessage, trim_messages
from langchain_core.messages.utils import count_tokens_approximately
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph

from threadglass import PracticeModel

model = PracticeModel()
BUDGET = 150


def chat(state: MessagesState):
    prompt = [SystemMessage("Answer briefly."), *state["messages"]]
    prompt = trim_messages(
        prompt,
        max_tokens=BUDGET,
        token_counter=count_tokens_approximately,
        strategy="last",
        include_system=True,
        start_on="human",
    )
    return {"messages": [model.invoke(prompt)]}


builder = StateGraph(MessagesState)
builder.add_node(chat)
builder.add_edge(START, "chat")
graph = builder.compile(checkpointer=InMemorySaver())

if __name__ == "__main__":
    for text in ["My name is Ada", *["Thanks"] * 15, "What is my name?"]:
        state = graph.invoke({"messages": [text]}, {"configurable": {"thread_id": "1"}})
    print(state["messages"][-1].text)
