"""A request as Ollama receives it. A test holds the inspector's copy against the real traffic."""

import json
from collections.abc import AsyncIterator, Mapping, Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage
from langchain_ollama import ChatOllama
from ollama import Message, Tool

from ..state import Request
from ..storable import MAX_NESTING, storable

KEEP_LOADED = "30m"  # unloading also throws away the prompt that Ollama has already read
ROLES = {"system": "system", "human": "user", "ai": "assistant", "tool": "tool"}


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
        return [Message.model_validate(wire_message(message)) for message in messages]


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
        "messages": [wire_message(message) for message in prompt],
        "tools": [Tool.model_validate(tool).model_dump(exclude_none=True) for tool in tools],
    }


def wire_message(message: BaseMessage) -> dict[str, Any]:
    calls = message.tool_calls if isinstance(message, AIMessage) else []
    fields = {
        "role": ROLES[message.type],
        "content": str(message.text),
        "tool_name": message.name if message.type == "tool" else None,
        "tool_calls": [
            {"function": {"name": c["name"], "arguments": storable(c["args"])}} for c in calls
        ],
    }
    return {name: value for name, value in fields.items() if value}
