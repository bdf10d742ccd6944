"""The practice model: rules, not AI. Like a real model, it sees nothing but its prompt."""

import re
from collections.abc import AsyncIterator, Sequence
from typing import Any

from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.runnables import Runnable
from langchain_core.utils.function_calling import convert_to_openai_tool

from .learning_answers import verdict
from .replies import respond

PRACTICE = "practice"


class PracticeModel(BaseChatModel):
    format: dict[str, Any] | None = None  # a JSON schema for the answer

    @property
    def _llm_type(self) -> str:
        return PRACTICE

    def bind_tools(self, tools: Sequence[Any], **_: Any) -> Runnable[LanguageModelInput, AIMessage]:
        return self.bind(tools=[convert_to_openai_tool(tool) for tool in tools])

    def _generate(self, messages: list[BaseMessage], *_: Any, **options: Any) -> ChatResult:
        offered = {tool["function"]["name"] for tool in options.get("tools", [])}
        if self.format:
            reply = AIMessage(verdict(self.format["properties"], messages[-1].text))
        else:
            reply = respond(messages, offered)
        return ChatResult(generations=[ChatGeneration(message=reply)])

    async def _astream(
        self, messages: list[BaseMessage], *_: Any, **options: Any
    ) -> AsyncIterator[ChatGenerationChunk]:
        reply = self._generate(messages, **options).generations[0].message
        for word in re.findall(r"\s*\S+", reply.text):
            yield ChatGenerationChunk(message=AIMessageChunk(content=word))
        calls = reply.tool_calls if isinstance(reply, AIMessage) else []
        ending = {"finish_reason": "stop"}
        last = AIMessageChunk(content="", tool_calls=calls, response_metadata=ending)
        yield ChatGenerationChunk(message=last)
