"""LangGraph's runtime context: what the nodes and tools of one run get besides the state.

It is fixed before the run starts and is never saved in a checkpoint. The model cannot set any of
it, so it cannot choose whose memories to read.
"""

import asyncio
from dataclasses import dataclass, field
from typing import Any

from langchain_core.messages import BaseMessage
from langchain_core.tools import BaseTool
from langgraph.store.base import BaseStore

from .accounts.profiles import Account
from .background.stop_signal import StopSignal
from .errors import InputError
from .memory.memories import Memories
from .memory.memory import Memory
from .memory.store import MemoryStore
from .models.fair_queue import Requester
from .models.provider import ModelInfo
from .models.registry import ModelRegistry
from .settings import Settings
from .thread_options import ThreadOptions


@dataclass(frozen=True)
class Replay:
    """The memories for a turn that the inspector runs again. Such a run may change nothing."""

    recalled: dict[str, float]
    memories: dict[str, Memory]


@dataclass(frozen=True)
class SummaryDraft:
    """A summary that was written while the user read, before a turn needed it."""

    digest: str  # of what it was written from
    count: int  # of the oldest messages that it stands for
    text: str | None = None  # None until it has been written
    problem: str | None = None


@dataclass(frozen=True)
class Context:
    account: Account  # the user
    thread_id: str
    options: ThreadOptions
    models: ModelRegistry
    tools: dict[str, BaseTool]  # those that this run may call
    tool_schemas: list[dict[str, Any]]  # the same, as the model reads them
    stop: StopSignal = field(default_factory=StopSignal)
    requester: Requester = field(default_factory=Requester)  # for the queue at the model
    asked_about: frozenset[str] = frozenset()  # ids of tool calls that a person just decided on
    replay: Replay | None = None
    summary_draft: SummaryDraft | None = None
    memories_type: type[Memories] = Memories  # the Lab swaps in a leaky one
    tool_lock: asyncio.Lock = field(default_factory=asyncio.Lock)  # tools run one at a time
    tool_results: list[BaseMessage] = field(default_factory=list)  # of this run, so far

    @property
    def settings(self) -> Settings:
        return self.models.settings

    def memories_in(self, store: BaseStore | None) -> Memories | None:
        """This user's part of the store. None if there is no store, or memory is switched off."""
        if store is None or not self.options.memory:
            return None
        if not isinstance(store, MemoryStore):
            raise InputError(
                "This agent needs `workspace.store`, which keeps each memory's history."
            )
        return self.memories_type(store, self.account)

    async def model(self) -> ModelInfo:
        """The first call asks the model server what it can do. Stop ends that wait."""
        return await self.stop.race(self.models.describe(self.options.model))
