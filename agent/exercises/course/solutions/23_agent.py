"""The whole agent."""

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
    runtime.store.put(("facts", runtime.context.user_id), uuid.uuid4().hex, {"text": fact})
    return "Saved."


def agent(state: MessagesState, runtime: Runtime[Context]):
    items = runtime.store.search(("facts", runtime.context.user_id), limit=500)
    system = SystemMessage("\n".join(["The user has told you:", *(i.value["text"] for i in items)]))
    reply = model.bind_tools([multiply, remember]).invoke([system, *state["messages"]])
    return {"messages": [reply]}


builder = StateGraph(MessagesState, context_schema=Context)
builder.add_node(agent)
builder.add_node("tools", ToolNode([multiply, remember]))
builder.add_edge(START, "agent")
builder.add_conditional_edges("agent", tools_condition)
builder.add_edge("tools", "agent")
graph = builder.compile(checkpointer=InMemorySaver(), store=InMemoryStore())
