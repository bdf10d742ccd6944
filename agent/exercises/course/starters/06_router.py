"""A router.

A conditional edge calls a function of yours, which reads the state and names the next node:
`builder.add_conditional_edges(source, function)`.

Here both nodes answer every message. Send the newest message to `command` if it starts with
`/`, and to `chat` otherwise.
"""

from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph

from threadglass import PracticeModel

model = PracticeModel()


def chat(state: MessagesState):
    return {"messages": [model.invoke(state["messages"])]}


def command(state: MessagesState):
    return {"messages": [AIMessage(f"Done: {state['messages'][-1].text}")]}


builder = StateGraph(MessagesState)
builder.add_node(chat)
builder.add_node(command)
# TODO: replace these two edges with one conditional edge
builder.add_edge(START, "chat")
builder.add_edge(START, "command")
graph = builder.compile(checkpointer=InMemorySaver())

if __name__ == "__main__":
    for text in ["/mute", "Thanks"]:
        state = graph.invoke({"messages": [text]}, {"configurable": {"thread_id": "1"}})
    print([message.text for message in state["messages"]])
