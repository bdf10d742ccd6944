"""Mend a leak: the cache.

The store is used rightly here. Then somebody made the agent faster.

Find the leak and mend it, so that the isolation check passes. The agent must still remember,
also what it was told a moment ago.
"""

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
    user_id: str


found_before = {}


def remember(state: MessagesState, runtime: Runtime[Context]):
    text = state["messages"][-1].text
    if not text.endswith("?"):
        runtime.store.put(("facts", runtime.context.user_id), uuid.uuid4().hex, {"text": text})


def chat(state: MessagesState, runtime: Runtime[Context]):
    question = state["messages"][-1].text
    if not found_before.get(question):
        items = runtime.store.search(("facts", runtime.context.user_id), limit=500)
        found_before[question] = [item.value["text"] for item in items]
    facts = found_before[question]
    system = SystemMessage("\n".join(["The user has told you:", *facts]))
    return {"messages": [model.invoke([system, *state["messages"]])]}


builder = StateGraph(MessagesState, context_schema=Context)
builder.add_sequence([remember, chat])
builder.add_edge(START, "remember")
graph = builder.compile(checkpointer=InMemorySaver(), store=InMemoryStore())
