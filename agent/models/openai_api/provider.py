"""The server at THREADGLASS_API_URL as a `Provider`. Its key goes into one header, and no text."""

import asyncio
import time
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage

from ...errors import ModelError
from ...messages.notes import notes_of
from ...settings import Settings, is_loopback
from ...text.preview import preview
from ..provider import ModelInfo, Sampling
from .capabilities import abilities_of, corrected, is_overfull
from .request_body import PREFIX, request_body

if TYPE_CHECKING:
    import httpx2

    from .langchain_internals import ApiChat

REMOTE_LIST_SECONDS = 300  # a hosted service counts even these requests


class ApiProvider:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._url = settings, settings.api_url or ""
        self._key = settings.api_key.get_secret_value() if settings.api_key else ""
        self.name, self.address = "API", urlsplit(self._url).netloc
        self.remote = "" if is_loopback(urlsplit(self._url).hostname or "") else self.address
        self._entries: dict[str, dict[str, Any]] = {}
        self._listed_at: float | None = None

    def canonical(self, model: str) -> str:
        return model

    async def list_models(self) -> dict[str, str]:
        is_fresh = self._listed_at and time.monotonic() - self._listed_at < REMOTE_LIST_SECONDS
        if self._url and not (self.remote and is_fresh):
            listed = await self._get("models")
            entries = listed if isinstance(listed, list) else listed["data"] or []
            more = await self._servers_own_facts({entry.get("owned_by") for entry in entries})
            self._entries = {
                PREFIX + entry["id"]: entry | more.get(entry["id"], more.get("", {}))
                for entry in entries
            }
            self._listed_at = time.monotonic()
        return {name: str(self._abilities(name)) for name in self._entries}

    async def describe(self, model: str) -> ModelInfo:
        if not self._url:
            raise ModelError(f"{model} needs THREADGLASS_API_URL. Set it, or choose another model.")
        if model not in self._entries and model not in await self.list_models():
            others = preview(", ".join(self._entries), 200) or "none"
            raise ModelError(f"{self._where} has no model {model}. It has: {others}.")
        await asyncio.to_thread(getattr, self, "_chat")  # its libraries take a second to import
        return self._abilities(model)

    def chat(self, model: ModelInfo, sampling: Sampling) -> BaseChatModel:
        body = partial(request_body, model.name, sampling=sampling, omits=model.omits)
        return self._chat.model_copy(update={"model_name": model.name, "body": body})

    def request_body(
        self, reply: AIMessage, prompt: list[BaseMessage], tools: list[dict[str, Any]]
    ) -> dict[str, Any]:
        model, request = notes_of(reply)["model"], notes_of(reply)["request"]
        sampling = Sampling(request["reply_tokens"], request["temperature"], bool(request["think"]))
        return request_body(model, prompt, tools, sampling, request.get("omitted", ()))

    def corrected(self, model: ModelInfo, error: Exception) -> ModelInfo:
        return corrected(model, self._reason(error))

    def explain(self, error: Exception, model: str) -> ModelError:
        import httpx2

        if isinstance(error, ModelError):
            return error
        response, reason = getattr(error, "response", None), self._reason(error)
        status = getattr(response, "status_code", None)
        cause: BaseException = error  # each library has wrapped it
        while cause.__cause__ and not isinstance(cause, httpx2.TransportError):
            cause = cause.__cause__
        if status == 401:  # its own words may quote the key
            wrong = "refused the key in" if self._key else "needs a key. Set"
            problem = f"{wrong} THREADGLASS_API_KEY."
        elif status == 429:
            wait = getattr(response, "headers", {}).get("retry-after", "")
            when = f"in {wait} seconds" if wait.isdigit() else "in a moment"
            problem = f"has had too many requests, or your quota is used up. Try again {when}."
        elif is_overfull(reason):
            problem = (
                "says that the chat does not fit the model's window. Give it a larger one there, "
                f"or set THREADGLASS_CONTEXT to its size. ({reason})"
            )
        elif status in (301, 302, 307, 308, 404, 405):
            problem = f"has no such model or address ({status}). Check THREADGLASS_API_URL."
        elif isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout | ConnectionError):
            problem = "cannot be reached. Start it, or check THREADGLASS_API_URL."
        elif isinstance(cause, httpx2.TimeoutException):
            problem = "stayed silent for too long. If it is just slow, raise THREADGLASS_TIMEOUT."
        elif isinstance(cause, httpx2.TransportError):
            problem = "broke the connection off."
        elif status or hasattr(error, "body"):
            problem = f"reported: {reason}"
        else:
            problem = f"sent an answer that cannot be read. Check THREADGLASS_API_URL. ({reason})"
        return ModelError(f"{self._where} {problem}")

    async def close(self) -> None:
        if "_http" in vars(self):
            await self._http.aclose()

    @property
    def _where(self) -> str:
        return f"The model server at {self.address}"

    def _abilities(self, model: str) -> ModelInfo:
        found = abilities_of(model, self._entries[model], self._settings.context)
        return replace(found, is_metered=bool(self.remote))

    async def _servers_own_facts(self, owners: set[str | None]) -> dict[str, dict[str, Any]]:
        """By model, or under "" for all of them."""
        root = self._url.removesuffix("/v1")
        try:
            if "llamacpp" in owners:
                return {"": await self._get(f"{root}/props")}
            if "organization_owner" in owners:  # LM Studio
                return {e["id"]: e for e in (await self._get(f"{root}/api/v0/models"))["data"]}
        except Exception as error:
            # llama.cpp lists its models to anyone, so only this shows that the key is wrong.
            if getattr(getattr(error, "response", None), "status_code", None) == 401:
                raise
        return {}

    async def _get(self, path: str) -> Any:
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        return (await self._http.get(path, headers=headers)).raise_for_status().json()

    def _reason(self, error: Exception) -> str:
        """In the server's own words."""
        body: Any = getattr(error, "body", None)
        with suppress(Exception):
            body = body or error.response.json()["error"]  # type: ignore[attr-defined]
        text = str(body.get("message", body) if isinstance(body, dict) else body or error)
        return preview(text.replace(self._key, "[the key]") if self._key else text, 300)

    @cached_property
    def _http(self) -> "httpx2.AsyncClient":
        import httpx2  # OpenAI's client takes only this

        timeout = httpx2.Timeout(self._settings.timeout, connect=5)
        # A proxy must not get what is meant for this computer.
        return httpx2.AsyncClient(base_url=self._url, timeout=timeout, trust_env=bool(self.remote))

    @cached_property
    def _chat(self) -> "ApiChat":
        from .langchain_internals import open_chat

        return open_chat(self._url, self._key, self._http)
