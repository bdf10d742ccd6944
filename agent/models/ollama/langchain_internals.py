"""A request as Ollama receives it. A test holds the inspector's copy against the real traffic."""

import json
from collections.abc import AsyncIterator, Mapping, Sequence
from typing import Any

from langchain_core.messages import BaseMessage
from langchain_ollama import ChatOllama
from ollama import Message, Tool

from ...messages.chat import plain_message
from ...messages.notes import Request
from ...text.storable import MAX_NESTING, storable

KEEP_LOADED = "30m"  # unloading also throws away the prompt that Ollama has already read


class OllamaChat(ChatOllama):
    async def _acreate_chat_stream(
        self, messages: list[BaseMessage], stop: list[str] | None = None, **options: Any
    ) -> AsyncIterator[Mapping[str, Any] | str]:
        part: Any
        async for part in super()._acreate_chat_stream(messages, stop, **options):
            part = part.model_dump()
            part["message"] = storable(part["message"], MAX_NESTING + 4)
            for call in part["message"]["tool_calls"] or ():
                # Given an object, ChatOllama would read each string in it as JSON or Python.
                call["function"]["arguments"] = json.dumps(call["function"]["arguments"])
            yield part

    def _convert_messages_to_ollama_messages(self, messages: list[BaseMessage]) -> list[Message]:
        # ChatOllama drops the name of a tool's result, which some models need to read it.
        return [Message.model_validate(plain_message(message)) for message in messages]


def request_body(
    model: str, prompt: Sequence[BaseMessage], tools: list[dict[str, Any]], request: Request
) -> dict[str, Any]:
    return {
        "model": model,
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
