"""Turns LangGraph's stream into a run's events."""

from typing import Any

from langchain_core.messages import AIMessageChunk, BaseMessage
from langchain_core.runnables import RunnableConfig
from langgraph.graph import START

from ...approval import Approval
from ...events import Step, Thought
from ...models.thinking import ThinkingStream
from ..catalogue.checkpoint_row import CheckpointCollector
from ..graph_adapter import GraphAdapter
from .run import Run


async def stream_turn(
    adapter: GraphAdapter,
    start: Any,
    config: RunnableConfig,
    run: Run,
    context: Any,
    collector: CheckpointCollector | None,
) -> tuple[list[BaseMessage], Approval | None]:
    """The messages at its end, and the approval that it waits for. Without a collector, it runs
    with no checkpointer and saves nothing."""
    graph = adapter.graph if collector else adapter.graph.copy({"checkpointer": None})
    words, messages, approval = ThinkingStream(), list[BaseMessage](), None
    data: Any
    async for mode, data in graph.astream(
        start,
        config,
        context=context,
        stream_mode=["messages", "custom", "values", "checkpoints"],
        durability="sync" if graph.checkpointer else None,  # each step is saved before the next
    ):
        if mode == "custom":
            run.emit(data)
        elif mode == "values":
            messages = adapter.schema.messages(data) or messages
            for interrupt in data.get("__interrupt__", ()):
                approval = adapter.approval(interrupt, run)
        elif mode == "checkpoints" and collector:
            id_ = data["config"]["configurable"]["checkpoint_id"]
            state = adapter.schema.messages(data["values"])
            collector.follow(id_, data["metadata"], data["next"], state)
            for node in set(data["next"]) - {START}:
                run.emit(Step(node))
        elif mode == "messages" and isinstance(chunk := data[0], AIMessageChunk):
            if thought := chunk.additional_kwargs.get("reasoning_content"):
                run.emit(Thought(thought))
            for event in words.add(chunk):
                run.emit(event)
    return messages, approval
