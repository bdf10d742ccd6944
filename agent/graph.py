"""The agent. It is compiled once, and serves every user and thread.

    START ──▶ (summarise) ──▶ agent ──▶ END
                               ▲  │
                               │  ▼  if the model called tools
                           tools ◀── approve

A node takes the state and returns what to add to it. After each node, the checkpointer saves the
state under the run's thread_id: that is short-term memory. The store lies outside every thread:
that is long-term memory.

`runtime.context` is what one run is given besides the state: its model, its options, and the part
of the store that belongs to its user. It is a `Turn`, from turn.py.
"""

import asyncio
from typing import Literal

from langchain_core.messages import BaseMessage
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.store.base import BaseStore
from langgraph.types import interrupt

from .approval import with_decisions
from .context import Context
from .events import ToolAnswered, ToolCalled
from .messages.chat import replies_in, split_turns
from .prompts.request import ask, judge_for, prepare, recall_for
from .prompts.summary import fold, is_full
from .state import State
from .tools.execute import answer, needs_approval

MAX_TOOL_ROUNDS = 5  # a model can go on calling tools for ever
MAX_CALLS = 20  # in one round

Graph = CompiledStateGraph[State, Context, State, State]


def build_graph(checkpointer: BaseCheckpointSaver[str] | None, store: BaseStore) -> Graph:
    graph = StateGraph(State, context_schema=Context)
    graph.add_node("agent", call_model)
    graph.add_node("approve", approve)
    graph.add_node("tools", run_tools)
    graph.add_node("summarise", summarise)

    graph.add_conditional_edges(START, after_start)
    graph.add_edge("summarise", "agent")
    graph.add_conditional_edges("agent", after_agent, ["approve", END])
    graph.add_edge("approve", "tools")
    graph.add_edge("tools", "agent")  # the model reads the results, and chooses what comes next
    return graph.compile(checkpointer=checkpointer, store=store)


async def after_start(state: State, runtime: Runtime[Context]) -> Literal["summarise", "agent"]:
    return "summarise" if is_full(state["messages"], runtime.context) else "agent"


async def after_agent(state: State) -> str:
    return "approve" if replies_in(state["messages"])[-1].tool_calls else END


async def call_model(state: State, runtime: Runtime[Context]) -> State:
    """The model knows nothing but its prompt: the thread's messages, and what the store recalls."""
    context, messages = runtime.context, state["messages"]
    model = await context.model()
    may_use_tools = len(replies_in(split_turns(messages)[-1])) < MAX_TOOL_ROUNDS

    # Both read the database, so they run off the event loop that all turns share.
    recalled = await asyncio.to_thread(recall_for, messages, context, model)
    prompt = await asyncio.to_thread(
        prepare, messages, recalled, context, model, _checkpoint(runtime), with_tools=may_use_tools
    )
    reply = await ask(prompt, context, model)

    if not may_use_tools or len(reply.tool_calls) > MAX_CALLS:
        reply.tool_calls, reply.response_metadata["ending"] = [], "tool_limit"
    return {"messages": [reply]}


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


async def run_tools(state: State, runtime: Runtime[Context]) -> State:
    """Among the tools are `remember` and `forget`, by which the model writes to the store."""
    results: list[BaseMessage] = []
    for call in replies_in(state["messages"])[-1].tool_calls:
        runtime.stream_writer(ToolCalled(call))  # for the page to show at once
        result = await answer(call, state["messages"] + results, runtime.context, judge_for)
        runtime.stream_writer(ToolAnswered(result))
        results.append(result)
    return {"messages": results}


async def summarise(state: State, runtime: Runtime[Context]) -> State:
    """The model's window is full, so a summary takes the place of the oldest messages."""
    context = runtime.context
    return {
        "messages": await fold(
            state["messages"], context, await context.model(), _checkpoint(runtime)
        )
    }


def _checkpoint(runtime: Runtime[Context]) -> str:
    """The checkpoint whose state this node was given."""
    return runtime.execution_info.checkpoint_id if runtime.execution_info else ""
