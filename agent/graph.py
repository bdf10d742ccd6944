"""The agent. It is compiled once, and serves every user and thread.

    START ──▶ (summarise) ──▶ agent ──▶ END
                               ▲  │
                               │  ▼  if the model called tools
                           tools ◀── approve

A node takes the state and returns what to add to it. After each node, the checkpointer saves the
state under the run's thread_id: that is short-term memory. `runtime.store` lies outside every
thread: that is long-term memory. `runtime.context` says who the user is and which model answers.
"""

from asyncio import to_thread
from typing import Literal

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.prebuilt import ToolNode
from langgraph.runtime import Runtime
from langgraph.store.base import SearchItem
from langgraph.types import interrupt

from .approval import with_decisions
from .context import Context
from .memory.store import MemoryStore
from .messages.chat import replies_in, split_turns
from .messages.notes import notes_of
from .models.provider import ModelInfo
from .prompts.recall import MATCHES, plan_recall
from .prompts.request import ask, build_prompt
from .prompts.summary import fold, is_full
from .state import State
from .tools import TOOLS
from .tools.execute import needs_approval, run_call

MAX_TOOL_ROUNDS = 5  # a model can go on calling tools for ever
MAX_CALLS = 20  # in one round

Graph = CompiledStateGraph[State, Context, State, State]


def build_graph(checkpointer: BaseCheckpointSaver[str] | None, store: MemoryStore | None) -> Graph:
    graph = StateGraph(State, context_schema=Context)
    graph.add_node("agent", call_model)
    graph.add_node("approve", approve)
    # Two of the tools, `remember` and `forget`, write to the store. See tools/memory.py.
    graph.add_node(
        "tools", ToolNode([*TOOLS.values()], handle_tool_errors=False, awrap_tool_call=run_call)
    )
    graph.add_node("summarise", summarise)

    graph.add_conditional_edges(START, after_start)
    graph.add_edge("summarise", "agent")
    graph.add_conditional_edges("agent", after_agent, ["approve", END])
    graph.add_edge("approve", "tools")
    graph.add_edge("tools", "agent")  # the model reads the results, and chooses what comes next
    return graph.compile(checkpointer=checkpointer, store=store)


async def after_start(state: State, runtime: Runtime[Context]) -> Literal["summarise", "agent"]:
    return "summarise" if is_full(state["messages"], runtime.context) else "agent"


def after_agent(state: State) -> str:
    return "approve" if replies_in(state["messages"])[-1].tool_calls else END


async def call_model(state: State, runtime: Runtime[Context]) -> State:
    """The model knows only its prompt: this thread's messages, and the memories recalled for it."""
    messages = state["messages"]
    model = await runtime.context.model()
    may_use_tools = len(replies_in(split_turns(messages)[-1])) < MAX_TOOL_ROUNDS

    recalled = await recall(state, runtime, model)
    prompt = await to_thread(build_prompt, messages, recalled, runtime, model, may_use_tools)
    reply = await ask(prompt, runtime.context, model)

    if not may_use_tools or len(reply.tool_calls) > MAX_CALLS:
        reply.tool_calls, notes_of(reply)["ending"] = [], "tool_limit"
    return {"messages": [reply]}


async def recall(state: State, runtime: Runtime[Context], model: ModelInfo) -> dict[str, float]:
    """The id and score of each memory to put in the prompt. If all of them fit, all are chosen, and
    the search only ranks them. Otherwise the search decides which ones are added."""
    if runtime.store is None:
        return {}
    plan = await plan_recall(state["messages"], runtime, model)
    found: dict[str, list[SearchItem]] = {query: [] for query in plan.queries}
    for query in plan.queries:
        # A namespace is like ("default", "users", "alice"). The model never chooses one.
        for namespace in plan.namespaces:
            found[query] += await runtime.store.asearch(namespace, query=query, limit=MATCHES)
    return plan.choose(found.values())


async def approve(state: State, runtime: Runtime[Context]) -> State | None:
    """Most calls pass straight through. For the others, it waits for a person."""
    reply = replies_in(state["messages"])[-1]
    calls = [call for call in reply.tool_calls if needs_approval(call, runtime.context)]
    if not calls:
        return None
    # The run ends here. When it is resumed, this node starts again from its top and `interrupt`
    # returns the answer. So the node does nothing else: anything before this line happens twice.
    decisions = interrupt(calls)
    return {"messages": [with_decisions(reply, decisions)]}


async def summarise(state: State, runtime: Runtime[Context]) -> State:
    """The model's window is full, so a summary takes the place of the oldest messages."""
    return {"messages": await fold(state["messages"], runtime)}
