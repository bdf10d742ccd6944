"""The store and namespaces."""

import uuid
from dataclasses import dataclass

from langchain_core.messages import SystemMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.runtime import Runtime
from langgraph.store.memory import InMemoryStore

from threadglass import PracticeModel

model = PracticeModel()


@dataclass
class Context:
    user_id: str  # a node reads it as runtime.context.user_id


def remember(state: MessagesState, runtime: Runtime[Context]):
    text = state["messages"][-1].text
    if not text.endswith("?"):
        runtime.store.put(("facts", runtime.context.user_id), uuid.uuid4().hex, {"text": text})


def chat(state: MessagesState, runtime: Runtime[Context]):
    items = runtime.store.search(("facts", runtime.context.user_id), limit=100)
    facts = [item.value["text"] for item in items]
    system = SystemMessage("\n".join(["The user has told you:", *facts]))
    return {"messages": [model.invoke([system, *state["messages"]])]}


builder = StateGraph(MessagesState, context_schema=Context)
builder.add_sequence([remember, chat])
builder.add_edge(START, "remember")
graph = builder.compile(checkpointer=InMemorySaver(), store=InMemoryStore())

if __name__ == "__main__":
    for thread_id, text in [("1", "My name is Ada"), ("2", "What is my name?")]:
        config = {"configurable": {"thread_id": thread_id}}
        state = graph.invoke({"messages": [text]}, config, context=Context("ada"))
    print(state["messages"][-1].text)
