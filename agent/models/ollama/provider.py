"""Ollama as a `Provider`."""

import asyncio
from typing import Any, Literal

import httpx
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from ollama import AsyncClient, Client, ResponseError, Tool

from ... import launcher
from ...background.progress import Progress, Reporter
from ...errors import ModelError
from ...messages.chat import plain_message
from ...messages.notes import notes_of
from ...settings import Settings
from ..provider import ModelInfo, Sampling
from .capabilities import abilities_of
from .client import client_options, explain
from .download_model import fetch_model, model_name
from .install import OFFICIAL_INSTALLER, install_ollama
from .langchain_internals import OllamaChat
from .local_server import LocalServer

KEEP_LOADED = "30m"  # unloading also throws away the prompt that Ollama has already read


class OllamaProvider:
    def __init__(self, settings: Settings) -> None:
        self.name, self.address = "Ollama", settings.ollama_address
        self.remote = "" if settings.ollama_is_local else self.address
        self.suggestions = {"qwen3": "5.2 GB", "qwen3:1.7b": "1.4 GB"}
        self.notes = {
            "install": "This Ollama is private to Threadglass and runs on the CPU. With a graphics "
            f"card, use the [official installer]({OFFICIAL_INSTALLER}) instead.",
            "template": "Remove it with `ollama rm`, and add it again.",
        }
        self.server = LocalServer(settings)
        self.start_once, self.stop = self.server.start_once, self.server.stop
        self._settings, url = settings, settings.ollama_base_url
        options = client_options(settings, settings.timeout)
        self._client = AsyncClient(url, **options)
        self._http = httpx.AsyncClient(base_url=url, **options)
        self._chat = OllamaChat(
            model="", base_url=url, client_kwargs=options, keep_alive=KEEP_LOADED
        )

    def canonical(self, model: str) -> str:
        """`qwen3` means `qwen3:latest`, and no other tag. Ollama ignores letter case."""
        return model.lower().removesuffix(":latest")

    async def list_models(self) -> dict[str, str]:
        # Read directly, because the client drops `remote_host`, which marks a cloud model.
        listed = (await self._http.get("/api/tags")).raise_for_status().json()["models"] or []
        entries = {self.canonical(entry.get("model") or entry["name"]): entry for entry in listed}
        return {
            name: entry.get("digest")
            for name, entry in entries.items()
            if not (entry.get("remote_host") or name.endswith((":cloud", "-cloud")))
        }

    async def describe(self, model: str) -> ModelInfo:
        return abilities_of(model, await self._client.show(model), self._settings.context)

    def chat(self, model: ModelInfo, sampling: Sampling) -> BaseChatModel:
        options = {
            "model": model.name,
            "num_ctx": model.window,  # any change would make Ollama load the model again
            "reasoning": model.think(sampling.thinking),  # None would let it think unseen
            "num_predict": sampling.max_tokens,
            "temperature": sampling.temperature,
            "format": sampling.schema,
            "repeat_penalty": 1 if sampling.may_repeat else None,
        }
        return self._chat.model_copy(update=options)  # a copy shares the connection

    def request_body(
        self, reply: AIMessage, prompt: list[BaseMessage], tools: list[dict[str, Any]]
    ) -> dict[str, Any]:
        request = notes_of(reply)["request"]
        return {
            "model": notes_of(reply)["model"],
            "stream": True,
            "think": request["think"],
            "keep_alive": KEEP_LOADED,
            "options": {
                "num_ctx": request["window"],
                "num_predict": request["reply_tokens"],
                "temperature": request["temperature"],
            },
            "messages": [plain_message(message) for message in prompt],
            "tools": [Tool.model_validate(tool).model_dump(exclude_none=True) for tool in tools],
        }

    def explain(self, error: Exception, model: str) -> ModelError:
        return explain(error, self._settings, model)

    def corrected(self, model: ModelInfo, error: Exception) -> ModelInfo:
        return model  # Ollama has said what it can do

    def state(self) -> Literal["remote", "installed", "missing"]:
        if not self._settings.ollama_is_local:
            return "remote"
        return "installed" if self.server.program() else "missing"

    def remedy(self) -> str:
        get_it = f"Run: {launcher()} --model {self._settings.ollama_model}"
        return {
            "remote": "Start Ollama on that computer, or correct the setting `OLLAMA_BASE_URL`.",
            "installed": f"Run `{self.server.program()} serve` to see why it does not start.",
            "missing": f"It is not installed. {get_it} (with a GPU, use {OFFICIAL_INSTALLER})",
        }[self.state()]

    def set_up(self, source: str | None, report: Reporter) -> str | None:
        if self.state() != "remote" and not self.server.is_listening():
            if self.state() == "missing":
                install_ollama(self.server.prefix, report)
            report(Progress("Starting Ollama"))
            self.server.start()
        if source is None:
            return None
        settings, name = self._settings, self.canonical(model_name(source))
        try:
            with Client(settings.ollama_base_url, **client_options(settings, None)) as client:
                if name not in {self.canonical(each.model or "") for each in client.list().models}:
                    fetch_model(client, source, settings, report)
        except ResponseError as error:
            raise ModelError(f"Ollama could not get {source}: {error.error:.300}") from error
        except Exception as error:
            if isinstance(error, OSError) and not isinstance(error, ConnectionError):
                raise ModelError(f"Could not set up {source}: {error}") from error
            raise self.explain(error, name) from error
        return name

    async def warm(self, model: ModelInfo) -> None:
        options = {"num_ctx": model.window}  # a request with no messages only loads it
        await self._client.generate(model.name, options=options, keep_alive=KEEP_LOADED)

    async def close(self) -> None:
        await self._client.close()  # type: ignore[no-untyped-call]
        await self._http.aclose()
        await asyncio.to_thread(self.stop)
