"""Keeps facts about each user in the store, where all of their threads find them. It needs Ollama.

Say "Remember that I keep bees", and then ask about it in a new thread.
"""

import os
import re
import uuid
from dataclasses import dataclass

from langchain_core.messages import SystemMessage
from langchain_ollama import ChatOllama
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.runtime import Runtime


@dataclass
class Context:
    user_id: str
    tone: str = "friendly"


model = ChatOllama(model=os.getenv("OLLAMA_MODEL", "qwen3"), base_url=os.getenv("OLLAMA_BASE_URL"))


def remember(state: MessagesState, runtime: Runtime[Context]) -> None:
    if asked := re.match(r"(?is)remember (?:that )?(.+)", state["messages"][-1].text):
        namespace = ("memories", runtime.context.user_id)
        runtime.store.put(namespace, uuid.uuid4().hex[:8], {"fact": asked[1]})


def answer(state: MessagesState, runtime: Runtime[Context]) -> MessagesState:
    items = runtime.store.search(("memories", runtime.context.user_id), limit=50)
    facts = "\n".join(f"- {item.value.get('fact')}" for item in items) or "Nothing yet."
    prompt = f"Be {runtime.context.tone}. The user has told you:\n{facts}"
    return {"messages": [model.invoke([SystemMessage(prompt), *state["messages"]])]}


builder = StateGraph(MessagesState, context_schema=Context)
builder.add_sequence([remember, answer])
builder.add_edge(START, "remember")
