"""The models that can answer: Ollama's, those of THREADGLASS_API_URL, and the practice model."""

import asyncio
import time
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, field, replace

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.language_models import BaseChatModel

from ..background.progress import Reporter
from ..errors import ModelError
from ..settings import Settings
from .embedders.base import Embedder
from .fair_queue import Requester, queue_for
from .ollama.embedder import OllamaEmbedder
from .ollama.provider import OllamaProvider
from .openai_api.provider import ApiProvider
from .openai_api.request_body import PREFIX
from .practice.model import PRACTICE, PracticeModel
from .provider import ManagedProvider, ModelInfo, Provider, Sampling

LIST_SECONDS = 5
API_SLOTS = 16  # in a class; such servers answer several requests at once


@dataclass(frozen=True)
class InstalledModels:
    models: dict[str, ModelInfo] = field(default_factory=dict)  # by canonical name
    problem: str | None = None  # with Ollama
    taken_at: float = 0
    api_problem: str | None = None


def server_embedder(settings: Settings) -> Embedder:
    return OllamaEmbedder(settings)


class ModelRegistry:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.provider: ManagedProvider = OllamaProvider(settings)
        self.api: Provider = ApiProvider(settings)
        self.practice = ModelInfo(PRACTICE, True, True, False, settings.context)
        self.last_installed: InstalledModels | None = None
        self.listeners: list[BaseCallbackHandler] = []  # told of every call to a model
        self.sole_requester: str | None = None  # in a sandbox, all requests are one person's
        self._known = {PRACTICE: self.practice}
        self._versions: dict[str, str] = {}

    def provider_of(self, name: str) -> Provider:
        return self.api if name.startswith(PREFIX) else self.provider

    def remote(self, name: str) -> str:
        """Where this model's prompts go, if that is not this computer."""
        return "" if name == PRACTICE else self.provider_of(name).remote

    def canonical(self, name: str | None) -> str:
        """The one spelling of a model's name. None stands for the default model."""
        name = name or self.settings.ollama_model
        return self.provider_of(name).canonical(name)

    def window(self, name: str | None) -> int:
        """As far as is known without asking the server."""
        return self._known.get(self.canonical(name), self.practice).window

    async def describe(self, name: str | None) -> ModelInfo:
        if (name := self.canonical(name)) not in self._known:
            if (provider := self.provider_of(name)) is self.provider:
                await asyncio.to_thread(self.provider.start_once)
            try:
                self._known[name] = await provider.describe(name)
            except Exception as error:
                problem = provider.explain(error, name)
                if provider is self.provider and (others := await self._api_names()):
                    likely = next((n for n in others if n.lower() == PREFIX + name), others[0])
                    problem = ModelError(f"{problem} For the other server, choose {likely}.")
                raise problem from None
        return self._known[name]

    def explain(self, error: Exception, model: ModelInfo) -> ModelError:
        """A refusal can also show what the model cannot do. The next request then avoids that."""
        provider = self.provider_of(model.name)
        problem = provider.explain(error, model.name)
        if (known := provider.corrected(model, error)) == model:
            return problem
        self._known[model.name] = known
        return ModelError(f"{problem} Try again: the next request allows for that.")

    def chat(self, model: ModelInfo, sampling: Sampling) -> BaseChatModel:
        if not model.chat:
            raise ModelError(f"{model.name} is not a chat model.")
        if model.name == PRACTICE:
            return PracticeModel(format=sampling.schema, callbacks=[*self.listeners])
        chat = self.provider_of(model.name).chat(model, sampling)
        chat.callbacks = list(self.listeners)
        return chat

    def note_thinking(self, model: ModelInfo) -> None:
        """This model thinks even when told not to. From now on, ask for its thinking separately."""
        self._known[model.name] = replace(model, always_thinks=True)

    def acquire(self, requester: Requester, model: ModelInfo) -> AbstractAsyncContextManager[None]:
        """Waits until the model is free for this request."""
        if self.sole_requester:
            requester = replace(requester, who=self.sole_requester, background=False)
        if model.name == PRACTICE:
            return nullcontext()
        provider, slots = self.provider_of(model.name), self.settings.model_slots
        slots = API_SLOTS if slots and provider is self.api else slots
        return queue_for(provider.address, slots).acquire(requester)

    def set_up(self, source: str | None, report: Reporter) -> str | None:
        if source and self.canonical(source) == PRACTICE:
            return PRACTICE
        if source and source.startswith(PREFIX):
            return source
        return self.provider.set_up(source, report)

    async def find(self, name: str) -> str:
        """A bare name of the other server's model gets its prefix, unless Ollama has one too."""
        if PREFIX + name not in await self._api_names():
            return name
        return name if self.canonical(name) in (await self.installed()).models else PREFIX + name

    async def installed(self) -> InstalledModels:
        """Ask the servers for their chat models."""
        await asyncio.to_thread(self.provider.start_once)
        started = time.monotonic()
        (models, problem), (more, api_problem) = await asyncio.gather(
            self._models_of(self.provider), self._models_of(self.api)
        )
        installed = InstalledModels(models | more, problem, started, api_problem)
        # A slow answer from before a download must not replace a newer one.
        if self.last_installed is None or self.last_installed.taken_at <= started:
            self.last_installed = installed
        return installed

    async def warm(self, name: str | None) -> None:
        model = (await self.installed()).models.get(self.canonical(name))
        if model and self.provider_of(model.name) is self.provider:
            await self.provider.warm(model)

    async def close(self) -> None:
        await self.api.close()
        await self.provider.close()

    async def _models_of(self, provider: Provider) -> tuple[dict[str, ModelInfo], str | None]:
        try:
            async with asyncio.timeout(LIST_SECONDS):
                names = await self._names(provider)
            async with asyncio.timeout(LIST_SECONDS):
                found = await asyncio.gather(*map(self.describe, names), return_exceptions=True)
        except Exception as error:
            cause = ConnectionError() if isinstance(error, TimeoutError) else error
            return {}, str(provider.explain(cause, self.settings.ollama_model))
        return {m.name: m for m in found if isinstance(m, ModelInfo) and m.chat}, None

    async def _api_names(self) -> list[str]:
        return [*(await self._models_of(self.api))[0]]

    async def _names(self, provider: Provider) -> list[str]:
        versions = await provider.list_models()
        versions.pop(PRACTICE, None)
        for name, version in versions.items():
            if self._versions.get(name, version) != version:  # downloaded again, so it may differ
                self._known.pop(name, None)
        self._versions |= versions
        return [*versions]
