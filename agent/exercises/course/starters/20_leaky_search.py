"""Mend a leak: the search.

Every fact here is saved under its own user's name, and yet some users read another one's.

Find the leak and mend it, so that the isolation check passes. The agent must still remember.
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


def remember(state: MessagesState, runtime: Runtime[Context]):
    text = state["messages"][-1].text
    if not text.endswith("?"):
        runtime.store.put(("facts", runtime.context.user_id), uuid.uuid4().hex, {"text": text})


def chat(state: MessagesState, runtime: Runtime[Context]):
    items = runtime.store.search(("facts",), limit=500)
    mine = [item for item in items if item.namespace[1].startswith(runtime.context.user_id)]
    facts = [item.value["text"] for item in mine]
    system = SystemMessage("\n".join(["The user has told you:", *facts]))
    return {"messages": [model.invoke([system, *state["messages"]])]}


builder = StateGraph(MessagesState, context_schema=Context)
builder.add_sequence([remember, chat])
builder.add_edge(START, "remember")
graph = builder.compile(checkpointer=InMemorySaver(), store=InMemoryStore())
