"""The whole agent.

Now put it together, with no lines to fill in. Build `graph`, an agent that:

- keeps each thread's messages;
- runs the tools `multiply` and `remember` in a loop;
- saves what `remember` is given, and puts that user's facts into every prompt;
- passes the isolation check.

A tool reaches the store and the context through its `runtime`, which the model never sees.
"""

import uuid
from dataclasses import dataclass

from langchain_core.messages import SystemMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, ToolRuntime, tools_condition
from langgraph.runtime import Runtime
from langgraph.store.memory import InMemoryStore

from threadglass import PracticeModel

model = PracticeModel()


@dataclass
class Context:
    user_id: str


@tool
def multiply(a: int, b: int) -> int:
    """Multiply two whole numbers."""
    return a * b


@tool
def remember(fact: str, runtime: ToolRuntime[Context]) -> str:
    """Save a lasting fact about the user."""
    raise NotImplementedError  # TODO


# TODO: the node, the edges, and `graph`
