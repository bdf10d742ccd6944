"""Turns LangGraph's stream into a run's events."""

from dataclasses import dataclass, field
from typing import Any

from langchain_core.messages import AIMessageChunk, BaseMessage
from langchain_core.runnables import RunnableConfig
from langgraph.types import Command

from ...approval import Approval
from ...context import Context
from ...errors import ModelError
from ...events import Reply, Step, Thought
from ...graph import Graph
from ...messages.chat import replies_in
from ...messages.notes import ending_of
from ...models.thinking import ThinkingStream
from ...state import State
from ..catalogue.checkpoint_row import CheckpointCollector
from .run import Run


@dataclass
class Outcome:
    messages: list[BaseMessage] = field(default_factory=list)
    approval: Approval | None = None

    def reply(self) -> Reply:
        last = replies_in(self.messages)[-1]
        if ending_of(last) == "broken":
            raise ModelError(last.response_metadata["problem"])
        ending = "waiting" if self.approval else ending_of(last)
        return Reply(str(last.text), last.response_metadata["model"], ending)


async def stream_turn(
    graph: Graph,
    start: State | Command[Any] | None,
    config: RunnableConfig,
    run: Run,
    turn: Context,
    collector: CheckpointCollector | None,
) -> Outcome:
    outcome, words = Outcome(), ThinkingStream()
    data: Any
    async for mode, data in graph.astream(
        start,
        config,
        context=turn,
        stream_mode=["messages", "custom", "values", "checkpoints"],
        durability="sync"
        if graph.checkpointer
        else None,  # each step is on disk before the next begins
    ):
        if mode == "custom":
            run.emit(data)
        elif mode == "values":
            outcome.messages = data.get("messages", outcome.messages)
            for asked in data.get("__interrupt__", ()):
                outcome.approval = Approval(id=asked.id, calls=asked.value, model=run.model)
        elif mode == "checkpoints" and collector:
            id_ = data["config"]["configurable"]["checkpoint_id"]
            collector.follow(id_, data["metadata"], data["next"], data["values"]["messages"])
            for node in set(data["next"]) - {"__start__"}:
                run.emit(Step(node))
        elif mode == "messages" and isinstance(chunk := data[0], AIMessageChunk):
            if thought := chunk.additional_kwargs.get("reasoning_content"):
                run.emit(Thought(thought))
            for event in words.add(chunk):
                run.emit(event)
    return outcome
