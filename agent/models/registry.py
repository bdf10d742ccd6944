"""Which models there are, what each can do, and a ChatOllama for any of them."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, replace
from typing import Any

import httpx
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.language_models import BaseChatModel
from ollama import AsyncClient

from ..errors import ModelError
from ..settings import Settings
from .fair_queue import Requester, queue_for
from .ollama.capabilities import ModelInfo, abilities_of
from .ollama.client import client_options, explain
from .ollama.langchain_internals import KEEP_LOADED, OllamaChat
from .ollama.local_server import LocalServer
from .practice.model import PRACTICE, PracticeModel

LOOK_SECONDS = 5


@dataclass(frozen=True)
class InstalledModels:
    """What Ollama had at one moment."""

    models: Sequence[ModelInfo] = ()
    problem: str | None = None
    taken_at: float = 0

    @property
    def names(self) -> list[str]:
        return [model.name for model in self.models]

    def find(self, name: str) -> ModelInfo | None:
        return next((model for model in self.models if model.name == short_name(name)), None)


def short_name(name: str) -> str:
    """`qwen3` means `qwen3:latest`, and no other tag. Ollama ignores letter case."""
    return name.lower().removesuffix(":latest")


class ModelRegistry:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.server = LocalServer(settings)
        self.practice = ModelInfo(PRACTICE, True, True, False, settings.context)
        self.last_installed: InstalledModels | None = None
        self._known = {PRACTICE: self.practice}
        self.listeners: list[BaseCallbackHandler] = []  # told of every call to a model
        self.sole_requester: str | None = None  # in a sandbox, one person waits for everything
        self._queue = queue_for(settings.ollama_base_url, settings.model_slots)
        self._digests: dict[str, str] = {}
        options = client_options(settings, settings.timeout)
        self._client = AsyncClient(settings.ollama_base_url, **options)
        self._http = httpx.AsyncClient(base_url=settings.ollama_base_url, **options)
        self._chat = OllamaChat(
            model=settings.ollama_model,
            base_url=settings.ollama_base_url,
            client_kwargs=options,
            keep_alive=KEEP_LOADED,
        )

    def window(self, name: str) -> int:
        """As far as is known without asking."""
        return self._known.get(short_name(name), self.practice).window

    async def describe(self, name: str) -> ModelInfo:
        name = short_name(name)
        if name not in self._known:
            await asyncio.to_thread(self.server.start_once)
            try:
                shown = await self._client.show(name)
            except Exception as error:
                raise explain(error, self.settings, name) from error
            self._known[name] = abilities_of(name, shown, self.settings.context)
        return self._known[name]

    def chat(self, model: ModelInfo, *, thinking: bool = False, **options: Any) -> BaseChatModel:
        if model.name == PRACTICE:
            return PracticeModel(callbacks=list(self.listeners), format=options.get("format"))
        if not model.chat:
            raise ModelError(f"{model.name} is not a chat model.")
        # A copy shares the connection. Any other num_ctx would make Ollama reload the model,
        # and a reasoning of None would let it think unseen.
        fixed = {"model": model.name, "num_ctx": model.window, "callbacks": list(self.listeners)}
        return self._chat.model_copy(update=options | fixed | {"reasoning": model.think(thinking)})

    def note_thinking(self, model: ModelInfo) -> None:
        """It thought although it was told not to. From now on Ollama is asked to set that apart."""
        self._known[model.name] = replace(model, always_thinks=True)

    def acquire(self, requester: Requester, model: ModelInfo) -> AbstractAsyncContextManager[None]:
        """Waits until the model is free for this request."""
        if self.sole_requester:
            requester = replace(requester, who=self.sole_requester, background=False)
        return nullcontext() if model.name == PRACTICE else self._queue.acquire(requester)

    async def installed(self) -> InstalledModels:
        """Ask Ollama for its chat models."""
        await asyncio.to_thread(self.server.start_once)
        started = time.monotonic()
        try:
            async with asyncio.timeout(LOOK_SECONDS):
                found = await asyncio.gather(
                    *map(self.describe, await self._installed()), return_exceptions=True
                )
            models = [model for model in found if isinstance(model, ModelInfo) and model.chat]
            installed = InstalledModels(models, None, started)
        except Exception as error:
            cause = ConnectionError() if isinstance(error, TimeoutError) else error
            problem = str(explain(cause, self.settings, self.settings.ollama_model))
            installed = InstalledModels((), problem, started)
        # A slow answer from before a download must not replace a newer one.
        if self.last_installed is None or self.last_installed.taken_at <= started:
            self.last_installed = installed
        return installed

    async def warm(self, name: str) -> None:
        """Load the model now, so that the first reply need not. A request with no messages does."""
        if (model := (await self.installed()).find(name)) is not None:
            options = {"num_ctx": model.window}
            await self._client.generate(model.name, options=options, keep_alive=KEEP_LOADED)

    async def close(self) -> None:
        await self._client.close()  # type: ignore[no-untyped-call]
        await self._http.aclose()
        await asyncio.to_thread(self.server.stop)

    async def _installed(self) -> list[str]:
        # Read directly, because the client drops `remote_host`, which marks a cloud model.
        listed = (await self._http.get("/api/tags")).raise_for_status().json()["models"] or []
        names = []
        for entry in listed:
            name, digest = short_name(entry.get("model") or entry["name"]), entry.get("digest")
            if entry.get("remote_host") or name.endswith((":cloud", "-cloud")) or name == PRACTICE:
                continue
            if self._digests.setdefault(name, digest) != digest:  # pulled again: it may differ
                self._digests[name] = digest
                self._known.pop(name, None)
            names.append(name)
        return names
