"""langchain-openai's chat model, with two of its private methods overridden."""

from collections.abc import Callable, Sequence
from typing import Any

import httpx2
from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import AIMessageChunk, BaseMessage
from langchain_core.outputs import ChatGenerationChunk
from langchain_openai.chat_models.base import BaseChatOpenAI
from openai import AsyncOpenAI, omit

from ...text.storable import storable

Body = Callable[[Sequence[BaseMessage], Sequence[dict[str, Any]]], dict[str, Any]]


class ApiChat(BaseChatOpenAI):
    body: Body | None = None  # makes the request from a prompt and tools

    def _get_request_payload(self, input_: LanguageModelInput, **options: Any) -> dict[str, Any]:
        assert self.body
        body = self.body(self._convert_input(input_).to_messages(), options.get("tools", ()))
        # As `extra_body`, fields go out as they are, also those that only some servers know.
        return {"model": body["model"], "messages": [], "stream": True, "extra_body": body}

    def _convert_chunk_to_generation_chunk(
        self, chunk: dict[str, Any], _: type, info: dict[str, Any] | None
    ) -> ChatGenerationChunk | None:
        choices = storable(chunk.get("choices") or [])
        delta = (choices[0].get("delta") or {}) if choices else {}
        chunk = chunk | {"choices": [c | {"delta": delta | {"role": None}} for c in choices[:1]]}
        found = super()._convert_chunk_to_generation_chunk(chunk, AIMessageChunk, info)
        # OpenAI sends no reasoning here, so the library drops what other servers do send.
        if found and isinstance(
            thought := delta.get("reasoning_content") or delta.get("reasoning"), str
        ):
            found.message.additional_kwargs["reasoning_content"] = thought
        return found


def open_chat(url: str, key: str, http: httpx2.AsyncClient) -> ApiChat:
    """Everything is given, so that no OPENAI_… variable of the environment has a say."""
    unsent: Any = {"OpenAI-Organization": omit, "OpenAI-Project": omit}
    client = AsyncOpenAI(
        base_url=url,
        api_key=key or "none",
        http_client=http,
        timeout=http.timeout,
        max_retries=0,
        default_headers=unsent,
    )
    given: Any = {"client": client, "async_client": client.chat.completions, "api_key": "unused"}
    given |= {"base_url": url, "openai_proxy": None, "output_version": "v0"}
    return ApiChat(root_async_client=client, stream_chunk_timeout=None, **given)
