"""Writes checkpoints without running the graph: edits of the state, forks and imports."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import AsyncExitStack, contextmanager
from copy import copy
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage
from langgraph.checkpoint.base import DeltaChannelHistory
from langgraph.types import Overwrite

from ..errors import ConflictError
from ..graph import Graph
from ..messages.notes import fold_of
from ..thread_options import ThreadOptions
from .base import ThreadBase
from .catalogue.checkpoint_row import CheckpointCollector, NewCheckpoint, config_for
from .catalogue.threads import ThreadRecord
from .read_state import Snapshot, Transcript
from .services import Services


async def write_state(
    services: Services,
    record: ThreadRecord,
    parent: Snapshot | NewCheckpoint | None,
    update: Any,
    messages: Sequence[BaseMessage],
    node: str,
) -> NewCheckpoint:
    """A child of `parent` whose state, after `update`, is `messages`."""
    # It is written as the node whose edge leads to what this state needs next.
    last = messages[-1] if messages else None
    as_node, following = "tools", ["agent"]
    if node == "input":
        as_node, following = "__input__", ["__start__"]
    elif node == "approve" and isinstance(last, AIMessage) and last.tool_calls:
        as_node, following = "approve", ["tools"]
    elif isinstance(last, AIMessage):
        as_node, following = "agent", ["approve"] if last.tool_calls else []
    before = parent.checkpoint if parent else None
    config = await _knowing(services, parent).aupdate_state(
        config_for(record.key, before.id if before else None), {"messages": update}, as_node
    )
    collector = CheckpointCollector(before, parent.messages if parent else [])
    step = before.step + 1 if before else -(node == "input")
    collector.follow(
        config["configurable"]["checkpoint_id"], {"step": step}, following, messages, node
    )
    return collector.saved[0]


def _knowing(services: Services, parent: Snapshot | NewCheckpoint | None) -> Graph:
    """The graph, with the parent's state at hand. Else it would rebuild that state from the
    ancestors, for each of an import's thousands of checkpoints."""

    async def history(**_: Any) -> dict[str, DeltaChannelHistory]:
        return {"messages": {"seed": list(parent.messages if parent else []), "writes": []}}

    saver: Any = copy(services.checkpointer)
    saver.aget_delta_channel_history = history
    graph = copy(services.graph)
    graph.checkpointer = saver
    return graph


async def rewrite(
    services: Services, record: ThreadRecord, at: str, messages: Sequence[BaseMessage]
) -> str:
    """Make `messages` the whole state, on a new branch from `at`. Returns the new checkpoint."""
    async with services.guard.holding(record):
        parent = await services.history.snapshot(record, at)
        await services.history.step_past_damage(record, at)
        await asyncio.to_thread(
            services.catalogue.begin_run, record, {}, last_model=None, left_branch=True
        )
        saved = await write_state(
            services, record, parent, Overwrite(list(messages)), messages, "update"
        )
        await asyncio.to_thread(services.steps.record, record, [saved])
    return saved.checkpoint.id


@contextmanager
def building(thread: ThreadBase, options: ThreadOptions, title: str) -> Iterator[ThreadRecord]:
    """Make a new thread, all or nothing: it counts as deleted until `catalogue.reveal`."""
    services, profile, held = thread.services, thread.memories.account.ensure(), AsyncExitStack()
    taken = ConflictError(f"There is already a thread called {thread.id}.")
    if thread.record():
        raise taken
    services.loop.call(
        held.enter_async_context(services.guard.lock(profile.scope.thread_key(thread.id)))
    )
    record = None
    try:
        if not (
            record := services.catalogue.create(profile, thread.id, options, title, hidden=True)
        ):
            raise taken
        yield record
    finally:
        services.loop.call(held.aclose())
        if record:
            services.loop.call(services.guard.repair(record))


async def copy_chat(
    services: Services, source: ThreadRecord, transcript: Transcript, target: ThreadRecord
) -> None:
    """A full copy. It shares no checkpoint with its source, and so outlives it."""
    chat = list(transcript.messages)
    parts = await asyncio.to_thread(services.catalogue.parts, source)
    await asyncio.to_thread(services.catalogue.begin_run, target, parts)
    saved = [await write_state(services, target, None, chat, chat, "copy")]
    if summary := transcript.summary:
        fold = {**fold_of(summary), "checkpoint": saved[0].checkpoint.id}
        summary = summary.model_copy(update={"response_metadata": {"fold": fold}})
        live = [summary, *chat[fold_of(summary)["count"] :]]
        saved.append(await write_state(services, target, saved[0], Overwrite(live), live, "copy"))
    await asyncio.to_thread(services.steps.record, target, saved, copied=True)
