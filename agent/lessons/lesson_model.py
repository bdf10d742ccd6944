"""The `model` of a lesson's code. It passes each call on to the model that the student chose, in
a way that waits its turn in a class, and that Stop can end."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.runnables import Runnable

from ..models.practice.model import in_words


class LessonModel(BaseChatModel):
    ask: Callable[[list[BaseMessage], Sequence[Any]], AIMessage]  # with a prompt and tools

    @property
    def _llm_type(self) -> str:
        return "lesson"

    def bind_tools(self, tools: Sequence[Any], **_: Any) -> Runnable[LanguageModelInput, AIMessage]:
        return self.bind(tools=tools)

    def _generate(self, messages: list[BaseMessage], *_: Any, **options: Any) -> ChatResult:
        reply = self.ask(messages, options.get("tools", ()))
        return ChatResult(generations=[ChatGeneration(message=reply)])

    def _stream(
        self, messages: list[BaseMessage], *_: Any, **options: Any
    ) -> Iterator[ChatGenerationChunk]:
        return in_words(self.ask(messages, options.get("tools", ())))
