"""Turns LangGraph's stream of any graph into a run's events."""

import asyncio
from typing import Any

from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage, ToolCall, ToolMessage
from langgraph.graph import START

from ...approval import Interruption
from ...events import Event, Step, Token, ToolAnswered, ToolCalled
from ...messages.chat import replies_in
from ...messages.values import messages_in, plain_value
from ...models.thinking import ThinkingStream
from ...threads.runs.run import Run
from .calls import node_path
from .reader import GraphCollector


class RunStream:
    """Models in parallel nodes write at once. One is shown live, and the others after it."""

    def __init__(self, run: Run, collector: GraphCollector) -> None:
        self._run, self._collector = run, collector
        self.interrupts: dict[str, Interruption] = {}
        self.has_started_a_node = asyncio.Event()
        self.failed = self.ended = ""  # the node that raised, and the last one that returned
        self._tasks: dict[str, str] = {}  # the running ones of the outer graph
        self._calls: dict[str, ToolCall] = {}
        self._waiting: dict[str, list[Event | None]] = {}  # by message; None ends one
        self._splitters: dict[str, ThinkingStream] = {}
        self._shown = ""  # the message whose text came last

    def add(self, namespace: tuple[str, ...], mode: str, data: Any) -> None:
        if mode == "messages":
            self._message(data[0])
        elif mode == "tasks":
            self._task(namespace, data)
        elif not namespace:
            self.flush(everything=True)
            id_ = data["config"]["configurable"]["checkpoint_id"]
            self._collector.follow_state(id_, data["metadata"], data["next"], data["values"])

    def flush(self, everything: bool = False) -> None:
        for id_, events in [*self._waiting.items()]:
            for event in filter(None, events):
                if isinstance(event, Token) and self._shown not in ("", id_):
                    self._run.emit(Token("\n\n"))
                self._shown = id_ if isinstance(event, Token) else self._shown
                self._run.emit(event)
            if None not in events and not everything:
                events.clear()
                return
            del self._waiting[id_]

    def _task(self, namespace: tuple[str, ...], task: dict[str, Any]) -> None:
        node, is_start = node_path([*namespace, task["name"]]), "input" in task
        if not namespace:
            self._tasks[task["id"]] = task["name"]
            if not is_start:
                del self._tasks[task["id"]]
            self._run.activity.running = [*self._tasks.values()]
        if is_start:
            self.has_started_a_node.set()
            self._run.emit(Step(node))
        self.ended = "" if is_start or node == START else node
        self.failed = self.failed or (node if task.get("error") else "")
        for each in task.get("interrupts", ()):
            # The innermost node reports it first.
            found = Interruption(id=each["id"], node=node, value=plain_value(each["value"]))
            self.interrupts.setdefault(found.id, found)
        if isinstance(values := task.get("input") or task.get("result"), dict):
            for reply in replies_in(messages_in(values.get("messages"))[-1:]):
                self._calls |= {call["id"] or "": call for call in reply.tool_calls}

    def _message(self, message: BaseMessage) -> None:
        id_, events = message.id or "", list[Event | None]()
        if isinstance(message, AIMessageChunk):
            events += self._splitters.setdefault(id_, ThinkingStream()).add(message)
            events += [None] if message.chunk_position == "last" else []
        elif isinstance(message, AIMessage) and message.text:
            events += [Token(message.text), None]
        elif isinstance(message, ToolMessage):
            unknown = ToolCall(name=message.name or "a tool", args={}, id=message.tool_call_id)
            events += [ToolCalled(self._calls.get(message.tool_call_id, unknown))]
            events += [ToolAnswered(message), None]
        if events:
            self._waiting.setdefault(id_, []).extend(events)
            self.flush()
