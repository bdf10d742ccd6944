"""The models that can answer: the provider's, and the practice model."""

import asyncio
import time
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, field, replace

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.language_models import BaseChatModel

from ..background.progress import Reporter
from ..errors import ModelError
from ..settings import Settings
from .fair_queue import Requester, queue_for
from .ollama.provider import OllamaProvider
from .practice.model import PRACTICE, PracticeModel
from .provider import ModelInfo, Provider, Sampling

LIST_SECONDS = 5


@dataclass(frozen=True)
class InstalledModels:
    models: dict[str, ModelInfo] = field(default_factory=dict)  # by canonical name
    problem: str | None = None
    taken_at: float = 0


class ModelRegistry:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.provider: Provider = OllamaProvider(settings)
        self.practice = ModelInfo(PRACTICE, True, True, False, settings.context)
        self.last_installed: InstalledModels | None = None
        self.listeners: list[BaseCallbackHandler] = []  # told of every call to a model
        self.sole_requester: str | None = None  # in a sandbox, all requests are one person's
        self._known = {PRACTICE: self.practice}
        self._versions: dict[str, str] = {}
        self._queue = queue_for(self.provider.address, settings.model_slots)

    def canonical(self, name: str | None) -> str:
        """The one spelling of a model's name. None stands for the default model."""
        return self.provider.canonical(name or self.settings.ollama_model)

    def window(self, name: str | None) -> int:
        """As far as is known without asking the server."""
        return self._known.get(self.canonical(name), self.practice).window

    async def describe(self, name: str | None) -> ModelInfo:
        if (name := self.canonical(name)) not in self._known:
            await asyncio.to_thread(self.provider.start_once)
            try:
                self._known[name] = await self.provider.describe(name)
            except Exception as error:
                raise self.provider.explain(error, name) from error
        return self._known[name]

    def chat(self, model: ModelInfo, sampling: Sampling) -> BaseChatModel:
        if not model.chat:
            raise ModelError(f"{model.name} is not a chat model.")
        if model.name == PRACTICE:
            return PracticeModel(format=sampling.schema, callbacks=[*self.listeners])
        chat = self.provider.chat(model, sampling)
        chat.callbacks = list(self.listeners)
        return chat

    def note_thinking(self, model: ModelInfo) -> None:
        """This model thinks even when told not to. From now on, ask for its thinking separately."""
        self._known[model.name] = replace(model, always_thinks=True)

    def acquire(self, requester: Requester, model: ModelInfo) -> AbstractAsyncContextManager[None]:
        """Waits until the model is free for this request."""
        if self.sole_requester:
            requester = replace(requester, who=self.sole_requester, background=False)
        return nullcontext() if model.name == PRACTICE else self._queue.acquire(requester)

    def set_up(self, source: str | None, report: Reporter) -> str | None:
        if source and self.canonical(source) == PRACTICE:
            return PRACTICE
        return self.provider.set_up(source, report)

    async def installed(self) -> InstalledModels:
        """Ask the server for its chat models."""
        await asyncio.to_thread(self.provider.start_once)
        started, models, problem = time.monotonic(), {}, None
        try:
            async with asyncio.timeout(LIST_SECONDS):
                described = map(self.describe, await self._names())
                found = await asyncio.gather(*described, return_exceptions=True)
            models = {m.name: m for m in found if isinstance(m, ModelInfo) and m.chat}
        except Exception as error:
            cause = ConnectionError() if isinstance(error, TimeoutError) else error
            problem = str(self.provider.explain(cause, self.settings.ollama_model))
        installed = InstalledModels(models, problem, started)
        # A slow answer from before a download must not replace a newer one.
        if self.last_installed is None or self.last_installed.taken_at <= started:
            self.last_installed = installed
        return installed

    async def warm(self, name: str | None) -> None:
        if model := (await self.installed()).models.get(self.canonical(name)):
            await self.provider.warm(model)

    async def _names(self) -> list[str]:
        versions = await self.provider.list_models()
        versions.pop(PRACTICE, None)
        for name, version in versions.items():
            if self._versions.get(name, version) != version:  # downloaded again, so it may differ
                self._known.pop(name, None)
        self._versions |= versions
        return [*versions]
