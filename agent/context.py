"""What the nodes and tools of one run are given: LangGraph's runtime context.

It is never saved in a checkpoint, and the model cannot set any of it. Whose memories a tool
reaches is decided here, before the run starts.
"""

import time
from dataclasses import dataclass, field
from typing import Any

from .background.stop_signal import StopSignal
from .memory.memories import Memories
from .memory.memory import Memory
from .models.fair_queue import Requester
from .models.ollama.capabilities import ModelInfo
from .models.registry import ModelRegistry
from .settings import Settings
from .thread_options import ThreadOptions


@dataclass(frozen=True)
class Replay:
    """What the inspector fixes when it runs a turn again. Such a run may change nothing."""

    recalled: dict[str, float]
    memories: dict[str, Memory]
    tools: list[dict[str, Any]]


@dataclass(frozen=True)
class Context:
    thread_id: str
    options: ThreadOptions
    models: ModelRegistry
    memories: Memories | None  # None while long-term memory is off
    may_learn: bool
    stop: StopSignal = field(default_factory=StopSignal)
    requester: Requester = field(default_factory=Requester)  # for the line at the model
    started_at: float = field(default_factory=time.time)
    asked_about: frozenset[str] = frozenset()  # the calls whose approval this run answers
    replay: Replay | None = None

    @property
    def settings(self) -> Settings:
        return self.models.settings

    @property
    def model_name(self) -> str:
        return self.options.model or self.settings.ollama_model

    async def model(self) -> ModelInfo:
        """What it can do. The first time, that means asking Ollama, and Stop can end the wait."""
        return await self.stop.race(self.models.describe(self.model_name))
