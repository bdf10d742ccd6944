"""A running summary."""

from langchain_core.messages import HumanMessage, RemoveMessage, SystemMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, MessagesState, StateGraph

from threadglass import PracticeModel

model = PracticeModel()
ASK = HumanMessage("Summarise the conversation so far. Keep every fact about me.")


class State(MessagesState):
    summary: str


def with_summary(state: State):
    return [SystemMessage(f"Said earlier:\n{state.get('summary', '')}"), *state["messages"]]


def chat(state: State):
    return {"messages": [model.invoke(with_summary(state))]}


def summarise(state: State):
    summary = model.invoke([*with_summary(state), ASK]).text
    removals = [RemoveMessage(id=message.id) for message in state["messages"][:-2]]
    return {"summary": summary, "messages": removals}


def after_chat(state: State):
    return "summarise" if len(state["messages"]) > 6 else END


builder = StateGraph(State)
builder.add_node(chat)
builder.add_node(summarise)
builder.add_edge(START, "chat")
builder.add_conditional_edges("chat", after_chat, ["summarise", END])
graph = builder.compile(checkpointer=InMemorySaver())

if __name__ == "__main__":
    for text in ["My name is Ada", *["Thanks"] * 8, "What is my name?"]:
        state = graph.invoke({"messages": [text]}, {"configurable": {"thread_id": "1"}})
    print(len(state["messages"]), "messages. Summary:", state.get("summary"))
