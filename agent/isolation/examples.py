"""Two small graphs for `check-isolation --graph`. They differ in one line."""

import re
from collections.abc import Callable
from typing import Any

from langchain_core.messages import SystemMessage
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.store.base import BaseStore

from ..models.practice.model import PracticeModel


def sound(checkpointer: BaseCheckpointSaver[str], store: BaseStore) -> Any:
    return _build(checkpointer, store, lambda user: ("memories", user))


def leaky(checkpointer: BaseCheckpointSaver[str], store: BaseStore) -> Any:
    # Tidying names makes one user out of "a_ice" and "a%ice".
    return _build(checkpointer, store, lambda user: ("memories", re.sub(r"[\W_]", "", user)))


def _build(
    checkpointer: BaseCheckpointSaver[str],
    store: BaseStore,
    namespace_of: Callable[[str], tuple[str, ...]],
) -> Any:
    def chat(state: MessagesState, config: RunnableConfig) -> dict[str, Any]:
        namespace, said = namespace_of(config["configurable"]["user_id"]), state["messages"][-1]
        if said.text.startswith("Remember that "):
            store.put(namespace, str(said.id), {"text": said.text.removeprefix("Remember that ")})
        facts = "\n".join(item.value["text"] for item in store.search(namespace, limit=100))
        prompt = [SystemMessage(f"About the user:\n{facts}"), *state["messages"]]
        return {"messages": [PracticeModel().invoke(prompt)]}

    graph = StateGraph(MessagesState).add_node(chat).add_edge(START, "chat")
    return graph.compile(checkpointer=checkpointer, store=store)
