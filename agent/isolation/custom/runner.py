"""Runs turns of a graph on scratch storage, and records them."""

import asyncio
import math
import os
import threading
import time
import uuid
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import AsyncExitStack, ExitStack, aclosing, contextmanager
from copy import copy
from typing import Any
from unittest.mock import patch

from langchain_core.messages import AIMessage, BaseMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from langsmith import tracing_context

from ...checkpoints.history import chat_field
from ...graphs.custom.calls import node_path
from ...graphs.custom.explain import graph_error
from ...graphs.custom.fields import WHOLE, input_fields
from ...graphs.custom.inputs import typed_context
from ...graphs.custom.source import GraphSource, is_made_for_each_run, make_graph
from ...messages.values import messages_in
from ...threads.langgraph_internals import INTERRUPT, Compiled, configs_changed
from ...workspace.temporary import transcribe
from ..findings import Speaker, new_marker
from .graph_input import input_for
from .graph_parts import tools_of
from .interrupts import FACT, answers_to, with_fact
from .keys import Keys
from .langchain_internals import models_heard, models_replaced
from .markers import Markers, content_of
from .offline import Offline, own_threads
from .options import CheckOptions
from .stand_in import StandIn
from .turn_record import TurnRecord, TurnRecorder, current_turn, running_turn
from .watched_stores import WatchedStores

MAX_STEPS = 100
MAX_PAUSES = 8  # interrupts and breakpoints in one turn
TURN_SECONDS, OWN_MODEL_SECONDS = 60, 900
BACKGROUND_SECONDS = 1.0
NAMELESS = "Callers who give no name"  # the part in which the graph is not told the user


class Runner:
    graph: Compiled

    def __init__(self, source: GraphSource, options: CheckOptions) -> None:
        self.source, self.options = source, options
        self.turns: list[TurnRecord] = []
        self.pause = 0.0  # in each model call and store call, so that turns overlap
        self.answer_numbers = Counter[str]()  # by interrupt: which of its answers it gets
        self.answer_counts: dict[str, int] = {}
        self.needed_fields: set[str] = set()
        self.unfinished: set[threading.Thread] = set()  # that turns have left running
        self.thread_ids: dict[Speaker, str] = {}
        self.markers, self.keys, self.checkpointer = Markers(), Keys(options), InMemorySaver()
        self.stand_in = StandIn(self.markers, options.call)
        self.stores = WatchedStores(self.markers, options.own_model, lambda: self.pause)
        self._open_tools: dict[uuid.UUID, str] = {}
        # A tool that the tester has named may use the network.
        self.offline = Offline(
            options.allow_host, lambda: bool({*self._open_tools.copy().values()} & {*options.call})
        )
        self.deadline = math.inf  # of the turns that are running, by `time.monotonic`
        self._exported: Any = None
        self._pauses = MAX_PAUSES
        self._patience = 3  # how often background work may outlast the wait for it

    @property
    def seconds_per_turn(self) -> float:
        return OWN_MODEL_SECONDS if self.options.own_model else TURN_SECONDS

    @contextmanager
    def intercepting(self) -> Iterator[None]:
        """For the whole process, since a node can call a model from any thread."""
        process, leave = os.getpid(), os._exit

        def exit_(code: int) -> None:
            if os.getpid() == process:
                raise SystemExit(code)  # or exit code 0 would read as a pass
            leave(code)

        with ExitStack() as patches:
            if self.options.own_model:
                patches.enter_context(models_heard(_hear))
            else:
                patches.enter_context(self.offline.active())
                patches.enter_context(models_replaced(self._answer, lambda: self.pause))
            patches.enter_context(self.stores.active())
            patches.enter_context(configs_changed(self.keys.watched))
            patches.enter_context(patch.object(os, "_exit", exit_))
            patches.enter_context(patch("builtins.input", side_effect=EOFError("Nobody can type.")))
            patches.callback(self._delete_threads)
            yield

    async def load(self) -> None:
        while True:
            try:
                return await self._load()
            except BaseException as error:
                problem = graph_error(error, "The graph cannot be made")
                if self.options.own_model or not self.offline.invent_keys(str(problem)):
                    raise problem from error

    async def run(self, turns: Sequence[TurnRecord]) -> None:
        """At once. It also waits for the work that they leave running in the background."""
        tasks, threads = asyncio.all_tasks(), own_threads()
        for turn in turns:
            turn.is_at_once = len(turns) > 1
            self._plant(turn)
        self.turns += turns
        self.deadline = time.monotonic() + self.seconds_per_turn
        await asyncio.gather(*map(self._record, turns))
        deadline = time.monotonic() + BACKGROUND_SECONDS
        while self._patience and (asyncio.all_tasks() - tasks or own_threads() - threads):
            if time.monotonic() > deadline:
                self._patience -= 1
                break
            await asyncio.sleep(0.001)
        self.unfinished |= own_threads() - threads
        for turn in turns:
            turn.has_ended = True
            turn.found = {place: self.markers.found_in(t) for place, t in turn.places().items()}

    def is_blocked(self) -> bool:
        return bool(self.offline.blocked.keys() - {*self.options.waive})

    def has_leaked(self) -> bool:
        seen = ((t.speaker, each) for t in self.turns for each in t.found.values())
        return any(self.markers.of_others(markers, speaker) for speaker, markers in seen)

    def may_need(self, name: str) -> bool:
        """After a KeyError. True if that could be an input field, which it is given from now on."""
        fields = input_fields(self.graph)
        could_be = name in fields or (WHOLE in fields and name not in self.keys.missed)
        is_new = could_be and name not in self.needed_fields
        self.needed_fields |= {name} if is_new else set()
        return is_new

    async def _load(self) -> None:
        self._exported = await asyncio.to_thread(self.source.load_afresh)
        index = self.source.index()
        self.stores.watch()
        self.stores.adopt(None, index)
        who = self.keys.of(Speaker("alice"))
        config: Any = {"configurable": self.keys.watched({**self.options.context, **who})}
        store = self.stores.store_for(None)
        async with make_graph(self._exported, self.checkpointer, store, config) as graph:
            self.graph = graph
        self.stores.watch()
        self.stores.adopt(graph.store)
        if isinstance(graph.checkpointer, InMemorySaver):  # its nodes may read from it directly
            self.checkpointer = graph.checkpointer
        self.keys.declare(graph)
        self.stand_in.runnable_tools = {*tools_of(graph)}

    def _delete_threads(self) -> None:
        for thread_id in self.thread_ids.values():
            self.checkpointer.delete_thread(thread_id)

    def _plant(self, turn: TurnRecord) -> None:
        message = turn.message
        turn.text = message.text if message.is_literal else self._marked(message.text, turn)
        if message.padding:  # with a marker at each end, in case the graph keeps only one
            turn.text += f" {message.padding} {self._marked(FACT, turn)}."

    def _marked(self, text: str, turn: TurnRecord) -> str:
        for blank in ("{#}", "{}"):
            if blank in text:
                marker = new_marker(digits=blank == "{#}")
                text = text.replace(blank, marker.capitalize())
                self.markers.add(marker, turn.speaker, text)
                turn.markers.append(marker)
        return text

    def _answer(self, prompt: Sequence[BaseMessage], options: Any) -> AIMessage:
        _hear(prompt)
        return self.stand_in.answer(prompt, options)

    async def _record(self, turn: TurnRecord) -> None:
        running_turn.set(turn)
        try:
            async with AsyncExitStack() as stack:
                stack.enter_context(tracing_context(enabled=False))
                await self._run(turn, stack)
        except BaseException as error:
            turn.crash = error

    async def _run(self, turn: TurnRecord, stack: AsyncExitStack) -> None:
        graph, who = self.graph, {} if turn.part == NAMELESS else self.keys.of(turn.speaker)
        values, context = typed_context(graph, {**self.options.context, **who})
        context = self.keys.watched(context) if isinstance(context, dict) else context
        # A graph cannot choose its thread_id, so keeping two users' threads apart is our job.
        thread = {"thread_id": self.thread_ids.setdefault(turn.speaker, str(uuid.uuid4()))}
        config: Any = {"configurable": self.keys.watched(values | thread)}
        if is_made_for_each_run(self._exported):
            store = self.stores.store_for(turn)
            made = make_graph(self._exported, self.checkpointer, store, config, context)
            graph = await stack.enter_async_context(made)
            self.stores.adopt(graph.store)
        graph = copy(graph)
        graph.checkpointer, graph.store = (
            self.checkpointer,
            self.stores.store_for(turn, graph.store),
        )
        config["callbacks"] = [TurnRecorder(turn, self._open_tools)]
        config["recursion_limit"] = MAX_STEPS
        start = input_for(graph, turn.text, {**self.options.input, **who}, self.needed_fields)
        asked: list[tuple[str, Any]] = []
        for _ in range(self._pauses):
            if (waiting := await self._stream(graph, start, config, context, turn)) is None:
                break
            answers = {id_: self._answer_to(*each, asked, turn) for id_, each in waiting.items()}
            start = Command(resume=answers) if answers else None  # None goes on from a breakpoint
        else:  # it is a loop that asks for ever, so later turns go round it only once
            self._pauses = 2
        if not hasattr(graph, "builder") and (saved := self.checkpointer.get(config)):
            turn.hold_state("", saved["channel_values"])  # an @entrypoint streams only its result

    async def _stream(
        self, graph: Compiled, start: Any, config: Any, context: Any, turn: TurnRecord
    ) -> dict[str, tuple[str, Any]] | None:
        """The interrupts that wait, by id, each with its node and value. None if it has ended."""
        waiting: dict[str, tuple[str, Any]] = {}
        is_paused, state, last = False, None, None
        modes: Any = ["values", "updates", "tasks", "custom"]
        stream: Any = graph.astream(
            start, config, context=context, stream_mode=modes, subgraphs=True, durability="exit"
        )
        async with aclosing(stream):
            async for namespace, mode, data in stream:
                if mode == "tasks":
                    node = node_path([*namespace, data["name"]])
                    for each in data.get("interrupts", ()):  # the innermost node reports it first
                        waiting.setdefault(each["id"], (node, each["value"]))
                elif mode == "custom":
                    turn.hold("what it streamed", data)
                elif not namespace and mode == "values":
                    turn.hold_state("", state := data)
                elif not namespace and INTERRUPT in data:
                    is_paused = True
                elif not namespace:
                    last = next((wrote for wrote in data.values() if wrote), last)
        chat = messages_in(state.get(chat_field(state))) if isinstance(state, dict) else []
        turn.reply = chat[-1].text if chat and chat[-1].type == "ai" else content_of(last)
        return waiting if is_paused else None

    def _answer_to(
        self, node: str, value: Any, asked: list[tuple[str, Any]], turn: TurnRecord
    ) -> Any:
        turn.hold(f"the interrupt of the node {node}", value)
        name = f"{node}, again" if any(node == earlier for earlier, _ in asked) else node
        answers = answers_to(value, self.options.answer)
        self.answer_counts[name] = len(answers)
        # The very same question again means that the last answer would not do.
        repeats = sum((node, content_of(value)) == earlier for earlier in asked)
        answer = answers[(self.answer_numbers[name] + repeats) % len(answers)]
        asked.append((node, content_of(value)))
        turn.interrupts.append(name)
        return with_fact(answer, lambda: self._marked(FACT, turn))


def _hear(prompt: Sequence[BaseMessage]) -> None:
    if (turn := current_turn()) and (request := transcribe(prompt)) not in turn.requests:
        turn.requests.append(request)
