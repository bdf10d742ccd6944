"""Turns LangGraph's stream of our agent into a run's events."""

from typing import Any

from langchain_core.messages import AIMessageChunk, BaseMessage
from langchain_core.runnables import RunnableConfig
from langgraph.graph import START

from ..approval import Approval
from ..context import Context
from ..events import Step
from ..models.thinking import ThinkingStream
from ..threads.catalogue.checkpoint_row import CheckpointCollector
from ..threads.langgraph_internals import Compiled
from ..threads.runs.run import Run


async def stream_turn(
    graph: Compiled,
    start: Any,
    config: RunnableConfig,
    run: Run,
    context: Context,
    collector: CheckpointCollector | None,
) -> tuple[list[BaseMessage], Approval | None]:
    """The messages at its end, and the approval that it waits for."""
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
            messages = data.get("messages") or messages
            for interrupt in data.get("__interrupt__", ()):
                approval = Approval(id=interrupt.id, calls=interrupt.value, model=run.model)
        elif mode == "checkpoints" and collector:
            id_ = data["config"]["configurable"]["checkpoint_id"]
            state = data["values"].get("messages", [])
            collector.follow(id_, data["metadata"], data["next"], state)
            run.activity.running = data["next"]
            for node in set(data["next"]) - {START}:
                run.emit(Step(node))
        elif mode == "messages" and isinstance(chunk := data[0], AIMessageChunk):
            for event in words.add(chunk):
                run.emit(event)
    return messages, approval
