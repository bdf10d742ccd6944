"""The practice model: rules, not AI. Like a real model, it sees nothing but its prompt."""

import re
from collections.abc import AsyncIterator, Iterator, Sequence
from typing import Any

from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage
from langchain_core.messages.utils import count_tokens_approximately
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.runnables import Runnable
from langchain_core.utils.function_calling import convert_to_openai_tool

from .learning_answers import verdict
from .replies import respond

PRACTICE = "practice"


class PracticeModel(BaseChatModel):
    """An ordinary LangChain chat model that needs no server. It streams, calls tools and fills
    simple schemas."""

    format: dict[str, Any] | None = None  # the JSON schema of one of the app's own questions

    @property
    def _llm_type(self) -> str:
        return PRACTICE

    def bind_tools(
        self, tools: Sequence[Any], *, tool_choice: str | None = None, **_: Any
    ) -> Runnable[LanguageModelInput, AIMessage]:
        specs = [convert_to_openai_tool(tool) for tool in tools]
        return self.bind(tools=specs, **{"tool_choice": tool_choice} if tool_choice else {})

    def get_num_tokens_from_messages(self, messages: list[BaseMessage], tools: Any = None) -> int:
        return count_tokens_approximately(messages)

    def _generate(self, messages: list[BaseMessage], *_: Any, **options: Any) -> ChatResult:
        if self.format:
            reply = AIMessage(verdict(self.format["properties"], messages[-1].text))
        else:
            tools = [tool["function"] for tool in options.get("tools", [])]
            reply = respond(messages, tools, options.get("tool_choice"))
        return ChatResult(generations=[ChatGeneration(message=reply)])

    def _stream(
        self, messages: list[BaseMessage], *_: Any, **options: Any
    ) -> Iterator[ChatGenerationChunk]:
        return in_words(self._generate(messages, **options).generations[0].message)

    async def _astream(
        self, messages: list[BaseMessage], *_: Any, **options: Any
    ) -> AsyncIterator[ChatGenerationChunk]:
        for chunk in self._stream(messages, **options):
            yield chunk


def in_words(reply: BaseMessage) -> Iterator[ChatGenerationChunk]:
    for word in re.findall(r"\s*\S+", reply.text):
        yield ChatGenerationChunk(message=AIMessageChunk(content=word))
    last = AIMessageChunk(
        content="",
        tool_calls=reply.tool_calls if isinstance(reply, AIMessage) else [],
        additional_kwargs=reply.additional_kwargs,
        response_metadata={"finish_reason": "stop"},
    )
    yield ChatGenerationChunk(message=last)
