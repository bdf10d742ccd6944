"""A router."""

from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph

from threadglass import PracticeModel

model = PracticeModel()


def chat(state: MessagesState):
    return {"messages": [model.invoke(state["messages"])]}


def command(state: MessagesState):
    return {"messages": [AIMessage(f"Done: {state['messages'][-1].text}")]}


def route(state: MessagesState):
    return "command" if state["messages"][-1].text.startswith("/") else "chat"


builder = StateGraph(MessagesState)
builder.add_node(chat)
builder.add_node(command)
builder.add_conditional_edges(START, route, ["chat", "command"])
graph = builder.compile(checkpointer=InMemorySaver())

if __name__ == "__main__":
    for text in ["/mute", "Thanks"]:
        state = graph.invoke({"messages": [text]}, {"configurable": {"thread_id": "1"}})
    print([message.text for message in state["messages"]])
