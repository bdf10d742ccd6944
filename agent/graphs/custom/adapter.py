"""The adapter for a graph of your own. It reloads the graph when one of its files is saved."""

import asyncio
import json
import threading
from collections.abc import Collection, Mapping, Sequence
from contextlib import AsyncExitStack, aclosing
from copy import copy
from dataclasses import dataclass
from typing import Any, NoReturn, cast

from langchain_core.messages import BaseMessage, HumanMessage
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import CheckpointTuple
from langgraph.graph import START
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command

from ...approval import Approval
from ...background.event_loop import BackgroundLoop
from ...checkpoints.history import SavedCheckpoint
from ...errors import GraphError, InputError, StorageError
from ...events import Reply
from ...memory.memories import Memories
from ...messages.chat import replies_in
from ...messages.notes import Ending, notes_of
from ...messages.values import messages_in, plain_value
from ...settings import Settings
from ...storage.backend import Backend
from ...storage.error_messages import cause_of
from ...text.ids import new_id
from ...thread_options import ThreadOptions
from ...threads.catalogue.checkpoint_row import CheckpointCollector, NewCheckpoint, config_for
from ...threads.catalogue.threads import ThreadRecord
from ...threads.graph_adapter import GraphSchema
from ...threads.langgraph_internals import ERROR, INTERRUPT, Compiled
from ...threads.runs.run import Run
from .calls import STOPPED, Call, Recording, current_recording, save_calls
from .explain import graph_error, own_places
from .fields import WHOLE, StateField, fields_of, input_fields, input_type, takes_one_value
from .inputs import RESERVED, is_chat, message_input, typed_context
from .reader import OUTPUT, QUESTION_ID, GraphCollector, as_fields, written_fields
from .source import GraphSource, is_made_for_each_run, make_graph
from .store import GraphStore
from .stream import RunStream

EVERY_NODE = "*"


class AnySchema(GraphSchema):
    def messages(self, values: Mapping[str, Any]) -> list[BaseMessage]:
        return messages_in(as_fields(values).get(self.messages_key))


@dataclass(frozen=True)
class RunContext:
    record: ThreadRecord
    values: dict[str, Any]  # for the graph's config and context


class CustomAdapter:
    schema: GraphSchema = AnySchema({}, lambda messages, _: messages)

    def __init__(
        self,
        source: GraphSource,
        settings: Settings,
        backend: Backend,
        store: GraphStore,
        loop: BackgroundLoop,
    ) -> None:
        self.source, self.settings, self.backend, self.store = source, settings, backend, store
        self.problem: str | None = None  # why the newest code is not the one that runs
        self.loads = 0
        self._loop, self._lock = loop, threading.Lock()
        self._version: int | None = None
        self._exported: Any = None
        self._graph: Compiled | None = None
        self.reload()

    @property
    def graph(self) -> Compiled:
        if self._graph is None:
            raise GraphError(self.problem)
        return self._graph

    def reload(self, anyway: bool = False) -> None:
        """If a file has been saved. After an error, the last good graph stays."""
        with self._lock:
            if (version := self.source.version()) == self._version and not anyway:
                return
            self._version = version
            try:
                exported, index = self.source.load(), self.source.index()
                graph = self._loop.call(self._make(exported))
            except GraphError as error:
                self.problem = str(error)
                return
            self.store.index_config = index or getattr(graph.store, "index_config", None)
            if isinstance(graph.store, InMemoryStore):
                self.store.seed(graph.store)
            self._exported, self._graph, self.problem = exported, self._ours(graph), None
            self.loads += 1

    def is_current(self) -> bool:
        """False once a file has been saved, until `reload`."""
        return self.source.version() == self._version

    @property
    def is_loaded(self) -> bool:
        return self._graph is not None

    @property
    def nodes(self) -> list[str]:
        return [name for name in self.graph.nodes if not name.startswith("__")]

    @property
    def is_chat(self) -> bool:
        return is_chat(self.graph)

    def context_fields(self) -> dict[str, StateField]:
        """Those that a thread can set."""
        fixed = {self.settings.user_key, self.settings.tenant_key, *self.settings.graph_context}
        fields = fields_of(self.graph.context_schema)
        return {name: field for name, field in fields.items() if name not in fixed | RESERVED}

    def check_message(self, text: str, options: ThreadOptions) -> None:
        self.reload()

    def check_tools(self, names: Collection[str]) -> None:
        if names:
            raise InputError("Only the built-in agent's tools can be switched.")

    def context(self, record: ThreadRecord, run: Run, memories: Memories, may_learn: bool) -> Any:
        account, settings = memories.account, self.settings
        own = {k: v for k, v in record.options.context.items() if k in self.context_fields()}
        names = account.ensure().name, account.tenant.name.lower()
        who = dict(zip((settings.user_key, settings.tenant_key), names, strict=True))
        return RunContext(record, own | settings.graph_context | who)

    def parts(self, context: Any) -> dict[str, str]:
        return {}

    def input_for(self, question: HumanMessage) -> Any:
        """Raises InputError if it does not fit the graph's input schema."""
        if not notes_of(question).get("is_input"):
            return message_input(self.graph, HumanMessage(question.text, id=question.id))
        fields, given = input_fields(self.graph), json.loads(question.text)
        if takes_one_value(self.graph):
            return fields[WHOLE].convert(given)
        if not isinstance(given, dict) or given.keys() - fields.keys():
            names = ", ".join(fields)
            raise InputError(f"This graph's input is an object with the fields {names}.")
        converted = {name: fields[name].convert(value) for name, value in given.items()}
        if hasattr(self.graph, "builder"):
            return converted
        return StateField(WHOLE, input_type(self.graph)).convert(converted)

    async def stream(
        self,
        run: Run,
        config: RunnableConfig,
        messages: Sequence[BaseMessage],
        context: RunContext,
        collector: CheckpointCollector | None,
    ) -> tuple[Reply, Approval | None]:
        collector = cast(GraphCollector, collector)
        recording = Recording(context.record, run.signal)
        events, recorded = RunStream(run, collector), current_recording.set(recording)
        try:
            has_ended = await self._until_stopped(run, events, config, context, recording)
        except BaseException as error:
            is_storage = cause_of(error) and not own_places(error)
            if is_storage or isinstance(error, asyncio.CancelledError | StorageError):
                raise
            after = f" after the node {events.ended}" if events.ended else ""
            doing = (
                f"The node {events.failed} failed" if events.failed else f"The graph failed{after}"
            )
            raise graph_error(error, doing) from error
        finally:
            current_recording.reset(recorded)
            events.flush(everything=True)
            recording.finish()
            run.activity.running = []
            if recording.calls:
                made = [*recording.calls]
                await asyncio.to_thread(save_calls, self.backend.catalogue, context.record, made)
        asked = [*events.interrupts.values()] if has_ended else []
        text = _last_words(messages, run.saved, recording.calls)
        if not text and collector.last:
            start = next((s.checkpoint.id for s in run.saved if s.checkpoint.node == START), run.at)
            between = context.record.key, start, collector.last.id, collector.values
            text = _as_reply(await written_fields(self.backend.checkpointer, *between))
        is_paused = bool(collector.last and collector.last.next)
        is_stopped = not has_ended or (is_paused and run.signal.is_set())
        ending: Ending = "stopped" if is_stopped else "paused" if is_paused else "complete"
        approval = Approval(id=new_id(), interrupts=asked) if asked else None
        return Reply(text, self.source.name, ending), approval

    def reply(self, outcome: Reply) -> Reply:
        return outcome

    def after_run(self, *_: Any) -> None:
        """Only our agent learns from messages."""

    def as_node(self, *_: Any) -> NoReturn:
        raise InputError("This works only for the built-in agent.")

    inspect = replay = as_node

    async def _until_stopped(
        self, run: Run, events: RunStream, config: Any, context: RunContext, recording: Recording
    ) -> bool:
        """False if Stop ended it. That waits for the input to be saved, so it is never lost."""
        work = asyncio.ensure_future(self._run(run, events, config, context, recording))
        stopped, loop = asyncio.Event(), asyncio.get_running_loop()
        run.signal.then(lambda: work.done() or loop.call_soon_threadsafe(stopped.set))

        async def cancel_on_stop() -> None:
            await stopped.wait()
            await events.has_started_a_node.wait()
            work.cancel()

        watcher = asyncio.ensure_future(cancel_on_stop())
        try:
            await work
        except (asyncio.CancelledError, Exception):
            if not run.signal.is_set():
                raise
            return False
        finally:
            watcher.cancel()
        return not run.adopted

    async def _run(
        self, run: Run, events: RunStream, config: Any, context: RunContext, recording: Recording
    ) -> None:
        address, start = config["configurable"], None
        if run.question:
            start = self.input_for(run.question)
        elif run.answer:
            start = Command(resume=run.answer.decisions)
        else:
            # With a checkpoint_id, LangGraph would run again what had finished before the pause.
            newest = await self.backend.checkpointer.aget_tuple(config_for(context.record.key))
            is_newest = newest and newest.checkpoint["id"] == run.at
            if newest and is_newest and not (context.record.problem and _has_all_writes(newest)):
                del address["checkpoint_id"]
        values, typed = typed_context(self.graph, context.values)
        config = {"configurable": values | address, "callbacks": [recording]}
        config["metadata"] = {QUESTION_ID: run.question.id} if run.question else {}
        stops = context.record.options.breakpoints
        stops = [EVERY_NODE] if run.one_step or run.signal.is_set() else stops
        async with AsyncExitStack() as stack:
            graph = self.graph
            if is_made_for_each_run(self._exported):
                made = make_graph(self._exported, graph.checkpointer, self.store, config, typed)
                graph = self._ours(await stack.enter_async_context(made))
            stops = [*stops, *graph.interrupt_before_nodes]
            graph = copy(graph)
            graph.store = self.store.for_this_run()
            stream: Any = graph.astream(
                start,
                config,
                context=typed,
                stream_mode=["messages", "tasks", "checkpoints"],
                subgraphs=True,
                # With "sync", LangGraph fails in any subgraph that has `checkpointer=False`.
                durability="async",
                interrupt_before="*" if EVERY_NODE in stops else stops,
            )
            async for event in await stack.enter_async_context(aclosing(stream)):
                events.add(*event)

    async def _make(self, exported: Any) -> Compiled:
        config: RunnableConfig = {"configurable": dict(self.settings.graph_context)}
        try:
            async with make_graph(exported, self.backend.checkpointer, self.store, config) as graph:
                return graph
        except (Exception, SystemExit) as error:
            raise graph_error(error, "The graph cannot be made") from error

    def _ours(self, graph: Compiled) -> Compiled:
        return graph.copy({"checkpointer": self.backend.checkpointer, "store": self.store})


def _has_all_writes(saved: CheckpointTuple) -> bool:
    """If so and the step still failed, a node returned something wrong, and must run again."""
    writes = saved.pending_writes or ()
    ended = {task for task, channel, _ in writes if channel not in (ERROR, INTERRUPT, "__resume__")}
    return len(ended) >= len(SavedCheckpoint(saved).next)


def _last_words(
    before: Sequence[BaseMessage], saved: list[NewCheckpoint], calls: list[Call]
) -> str:
    """Those of a model that was stopped, or else of the last new reply."""
    cut = [call.result.text for call in calls if call.error == STOPPED]
    old = {message.id for message in before} | {step.checkpoint.id for step in saved}
    new = [m.text for step in saved for m in replies_in(step.added) if m.id not in old]
    return str(next(filter(None, reversed(new + cut)), ""))


def _as_reply(fields: dict[str, Any]) -> str:
    only = fields.get(OUTPUT) if len(fields) == 1 else None
    if isinstance(only, str | BaseMessage):
        return only if isinstance(only, str) else str(only.text)
    return json.dumps(plain_value(fields), ensure_ascii=False) if fields else ""
