"""The adapter for the agent in `graph.py`."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.runnables import RunnableConfig
from langgraph.types import Command
from sqlalchemy import Connection

from ..approval import Approval, declined
from ..context import Context, Replay, SummaryDraft
from ..errors import InputError, ModelError
from ..events import InLine, Reply
from ..memory.learning.queue import update_queue
from ..memory.memories import Memories
from ..memory.memory import Memory
from ..messages.chat import replies_in
from ..messages.notes import ending_of, notes_of
from ..models.fair_queue import Requester
from ..models.registry import ModelRegistry
from ..prompts.rendering import as_part
from ..prompts.window import check_fits
from ..state import State, merge_messages
from ..text.prompt_text import LAYOUT
from ..thread_options import ThreadOptions
from ..threads.base import ThreadBase
from ..threads.catalogue.checkpoint_row import CheckpointCollector, NewCheckpoint
from ..threads.catalogue.threads import ThreadRecord
from ..threads.graph_adapter import GraphSchema
from ..threads.inspection import Inspection
from ..threads.langgraph_internals import Compiled
from ..threads.runs.run import Run
from ..tools import TOOLS, schema_of, tools_for
from .rebuild_request import rebuild_request
from .stream_to_events import stream_turn

SCHEMA = GraphSchema(
    nodes={
        "agent": "asking the model",
        "approve": "checking whether to ask you",
        "tools": "running the calls",
        "summarise": "making room in the window",
    },
    reducer=merge_messages,
    approval_node="approve",
    tools_node="tools",
    summary_node="summarise",
)


@dataclass
class BuiltInAdapter:
    graph: Compiled
    _models: ModelRegistry
    schema: GraphSchema = SCHEMA
    drafts: dict[str, SummaryDraft] = field(default_factory=dict)  # by the key of their thread
    on_turn: Callable[[Context], None] = lambda _: None

    def check_message(self, text: str, options: ThreadOptions) -> None:
        check_fits(text, self._models.window(options.model))

    def check_tools(self, names: Collection[str]) -> None:
        if unknown := {*names} - TOOLS.keys():
            raise InputError(f"There is no tool called {', '.join(map(str, unknown))}.")

    async def stream(
        self,
        run: Run,
        config: RunnableConfig,
        messages: Sequence[BaseMessage],
        context: Context,
        collector: CheckpointCollector | None,
    ) -> tuple[list[BaseMessage], Approval | None]:
        if collector is None:
            unsaved = self.graph.copy({"checkpointer": None})
            return await stream_turn(unsaved, {"messages": messages}, config, run, context, None)
        self.on_turn(context)
        start = self._input(run, messages)
        return await stream_turn(self.graph, start, config, run, context, collector)

    def _input(self, run: Run, messages: Sequence[BaseMessage]) -> State | Command[Any] | None:
        if run.answer:
            return Command(resume={run.answer.approval: run.answer.decisions})
        if run.question is None:
            return None  # LangGraph then goes on from the checkpoint as it is
        # A new message silently drops an interrupt, which would leave its calls unanswered.
        open_calls = [call for reply in replies_in(messages[-1:]) for call in reply.tool_calls]
        results = [declined(call, "They sent another message instead.") for call in open_calls]
        return State(messages=[*results, run.question])

    def context(
        self, record: ThreadRecord, run: Run, memories: Memories, may_learn: bool
    ) -> Context:
        options = record.options.changed(model=run.model) if run.model else record.options
        return replace(
            self._context(record.thread_id, options, memories, may_learn, record),
            stop=run.signal,
            requester=Requester(str(record.profile), tell=lambda place: run.emit(InLine(place))),
            asked_about=frozenset(run.answer.decisions if run.answer else ()),
        )

    def idle_context(self, thread: ThreadBase, record: ThreadRecord | None, model: str) -> Context:
        """As the next turn will have it, also in a thread that does not exist yet."""
        options = (record.options if record else ThreadOptions()).changed(model=model)
        return self._context(thread.id, options, thread.memories, thread.may_learn(options), record)

    def _context(
        self,
        thread_id: str,
        options: ThreadOptions,
        memories: Memories,
        may_learn: bool,
        record: ThreadRecord | None,
    ) -> Context:
        tools = tools_for(options, may_learn=may_learn)
        return Context(
            account=memories.account,
            thread_id=thread_id,
            options=options,
            models=self._models,
            tools=tools,
            tool_schemas=[*map(schema_of, tools)],
            summary_draft=self.drafts.get(record.key) if record else None,
            memories_type=type(memories),
        )

    def parts(self, context: Context) -> dict[str, str]:
        system, tools = context.options.system_prompt, context.tool_schemas
        return dict([as_part(system), as_part(tools), as_part(LAYOUT)])

    def reply(self, outcome: Sequence[BaseMessage]) -> Reply:
        last = replies_in(outcome)[-1]
        if ending_of(last) == "broken":
            raise ModelError(notes_of(last)["problem"])
        return Reply(str(last.text), notes_of(last)["model"], ending_of(last))

    def after_run(
        self, db: Connection, record: ThreadRecord, saved: Sequence[NewCheckpoint], new: set[str]
    ) -> None:
        for step in saved:
            update_queue(db, record.id, record.profile, step.added, step.messages, new)

    def as_node(self, node: str, messages: Sequence[BaseMessage]) -> tuple[str, list[str]]:
        """For example, a state that ends with a question is written as `tools`, so `agent` is
        next."""
        if not (last := replies_in(messages[-1:])):
            return "tools", ["agent"]
        if not last[0].tool_calls:
            return "agent", []
        return ("approve", ["tools"]) if node == "approve" else ("agent", ["approve"])

    def inspect(
        self, reply: AIMessage, state: list[BaseMessage], thread: ThreadBase
    ) -> Inspection | None:
        provider = self._models.provider_of(notes_of(reply)["model"])
        return rebuild_request(reply, state, thread, provider)

    def replay(self, context: Context, seen: Inspection, memories: dict[str, Memory]) -> Context:
        options = context.options.changed(
            system_prompt=seen.system,
            temperature=seen.request["temperature"],
            thinking=seen.request["think"] not in (False, "low"),
        )
        replay = Replay(seen.request["recalled"], memories)
        return replace(context, options=options, tool_schemas=seen.tools, replay=replay)
