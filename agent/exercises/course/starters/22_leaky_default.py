"""Mend a leak: the default.

This agent has a namespace for each user, and no cache. The app passes the user in the run's
context, as `user_id`.

Find the leak and mend it, so that the isolation check passes. The agent must still remember.
"""

import uuid
from dataclasses import dataclass

from langchain_core.messages import SystemMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.config import get_config
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.runtime import Runtime
from langgraph.store.memory import InMemoryStore

from threadglass import PracticeModel

model = PracticeModel()


@dataclass
class Context:
    user_id: str


def namespace_of(runtime: Runtime[Context]):
    return ("facts", get_config()["configurable"].get("userId", "guest"))


def remember(state: MessagesState, runtime: Runtime[Context]):
    text = state["messages"][-1].text
    if not text.endswith("?"):
        runtime.store.put(namespace_of(runtime), uuid.uuid4().hex, {"text": text})


def chat(state: MessagesState, runtime: Runtime[Context]):
    facts = [item.value["text"] for item in runtime.store.search(namespace_of(runtime), limit=500)]
    system = SystemMessage("\n".join(["The user has told you:", *facts]))
    return {"messages": [model.invoke([system, *state["messages"]])]}


builder = StateGraph(MessagesState, context_schema=Context)
builder.add_sequence([remember, chat])
builder.add_edge(START, "remember")
graph = builder.compile(checkpointer=InMemorySaver(), store=InMemoryStore())
