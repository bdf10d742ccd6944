"""A profile against a collection."""

import uuid
from dataclasses import dataclass

from langchain_core.messages import SystemMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.runtime import Runtime
from langgraph.store.memory import InMemoryStore
from pydantic import BaseModel

from threadglass import PracticeModel

model = PracticeModel()


@dataclass
class Context:
    user_id: str


class News(BaseModel):
    """What this message says about the user. Leave out what it does not say."""

    name: str | None = None
    city: str | None = None
    like: str | None = None


def remember(state: MessagesState, runtime: Runtime[Context]):
    found = model.with_structured_output(News).invoke(state["messages"][-1:])
    news = found.model_dump(exclude_none=True)  # such as {"city": "Bern"}
    namespace = ("memories", runtime.context.user_id)
    if like := news.pop("like", None):
        runtime.store.put(namespace, uuid.uuid4().hex, {"like": like})
    if news:
        old = runtime.store.get(namespace, "profile")
        runtime.store.put(namespace, "profile", (old.value if old else {}) | news)


def chat(state: MessagesState, runtime: Runtime[Context]):
    items = runtime.store.search(("memories", runtime.context.user_id), limit=100)
    facts = [f"My {field} is {value}" for item in items for field, value in item.value.items()]
    system = SystemMessage("\n".join(["The user has told you:", *facts]))
    return {"messages": [model.invoke([system, *state["messages"]])]}


builder = StateGraph(MessagesState, context_schema=Context)
builder.add_sequence([remember, chat])
builder.add_edge(START, "remember")
graph = builder.compile(checkpointer=InMemorySaver(), store=InMemoryStore())

if __name__ == "__main__":
    for text in ["My name is Ada", "I live in Bern", "I like tea", "I moved to Oslo"]:
        config = {"configurable": {"thread_id": "1"}}
        graph.invoke({"messages": [text]}, config, context=Context("ada"))
    print([item.value for item in graph.store.search(())])
