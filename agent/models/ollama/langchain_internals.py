"""ChatOllama, with two of langchain-ollama's private methods overridden."""

import json
from collections.abc import AsyncIterator, Mapping
from typing import Any

from langchain_core.messages import BaseMessage
from langchain_ollama import ChatOllama
from ollama import Message

from ...messages.chat import plain_message
from ...text.storable import MAX_NESTING, storable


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
            if part["done"]:
                part["finish_reason"] = part["done_reason"] or "stop"
            yield part

    def _convert_messages_to_ollama_messages(self, messages: list[BaseMessage]) -> list[Message]:
        # ChatOllama drops the name of a tool's result, which some models need to read it.
        return [Message.model_validate(plain_message(message)) for message in messages]
