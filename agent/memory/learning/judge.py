"""Puts the questions of questions.py to the thread's model, and reads its answers.

Each request begins with the chat so far, tools and all, because Ollama keeps only one prompt in
its cache. A request of its own would make the next reply read the whole thread again.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage
from langchain_core.utils.json import parse_json_markdown
from langgraph.constants import TAG_NOSTREAM

from ...background.stop_signal import StopSignal
from ...errors import ModelError, UnusableReplyError
from ...messages.notes import ending_of, notes_of
from ...models.fair_queue import Requester
from ...models.practice.model import PRACTICE
from ...models.provider import ModelInfo, Sampling
from ...models.read_reply import read_reply
from ...models.registry import ModelRegistry
from ...text.keywords import fingerprint
from ...text.tokens import size_of
from .questions import NONE, Question

TAG = "learning"  # tells these requests from the chat's own
ANSWER_TOKENS = 300
MAX_FREE_TEXT = 60


@dataclass(frozen=True)
class Judge:
    models: ModelRegistry
    model: ModelInfo
    stop: StopSignal
    requester: Requester
    chat: Sequence[BaseMessage] = ()
    tools: Sequence[dict[str, Any]] = ()  # none can be called, but they are in the cached prompt
    chat_tokens: int = 0

    async def ask(self, question: Question, *texts: str) -> str:
        """The answer to a question that has one field."""
        [answer] = await self.fill(question, *texts)
        return answer

    async def choose(self, question: Question, notes: list[str], text: str) -> int | None:
        """The position of the note that the model names."""
        [field] = question.fields
        narrowed = replace(question, fields={field: (*notes, NONE)})
        [answer] = await self.fill(narrowed, notes, text)
        return notes.index(answer) if answer in notes else None

    async def fill(self, question: Question, *texts: str | list[str]) -> list[str]:
        """The value of each field."""
        asked = _messages(question, texts)
        size = size_of(asked)
        if self.chat and self.chat_tokens + size + ANSWER_TOKENS <= self.model.window * 15 // 16:
            # With tools on offer, some models call one, and Ollama takes some JSON for a call.
            with suppress(UnusableReplyError):
                return await self._send(question, asked, size)
        if self.chat or self.tools:
            return await replace(self, chat=(), tools=(), chat_tokens=0).fill(question, *texts)
        return await self._send(question, asked, size)

    async def restore_cache(self) -> None:
        """Has the model read the chat again, so that it is cached for the next reply."""
        if self.model.name != PRACTICE and not self.model.is_metered:
            with suppress(ModelError):
                await self._reply([*self.chat, HumanMessage("OK")], 1)

    async def _send(self, question: Question, asked: list[BaseMessage], size: int) -> list[str]:
        room = self.model.window - self.chat_tokens - size
        tokens = max(room, ANSWER_TOKENS) if self.model.always_thinks else ANSWER_TOKENS
        reply = await self._reply([*self.chat, *asked], tokens, _schema(question))
        if ending_of(reply) == "broken":
            raise ModelError(notes_of(reply)["problem"])
        return _read(question, reply.text)

    async def _reply(
        self, prompt: list[BaseMessage], tokens: int, schema: dict[str, Any] | None = None
    ) -> AIMessage:
        # The usual penalty on repeats would steer it away from the examples' answers.
        chat = self.models.chat(self.model, Sampling(tokens, 0, schema=schema, may_repeat=True))
        bound = chat.bind(tools=list(self.tools)) if self.tools else chat
        silent = bound.with_config(tags=[TAG, TAG_NOSTREAM])
        reply = await read_reply(silent, prompt, self.model, self.models, self.stop, self.requester)
        self.stop.check()
        return reply


def _messages(question: Question, texts: Sequence[str | list[str]]) -> list[BaseMessage]:
    """The examples show the JSON's shape too, since Ollama does not hold every model to it."""

    def case(values: Sequence[str | list[str]]) -> str:
        return question.form.format(*(json.dumps(value, ensure_ascii=False) for value in values))

    messages: list[BaseMessage] = []
    for example in question.examples:
        answer = dict(zip(question.fields, example[len(texts) :], strict=True))
        task = "" if messages else f"{question.task}\n\n"
        messages.append(HumanMessage(task + case(example[: len(texts)])))
        messages.append(AIMessage(json.dumps(answer, ensure_ascii=False)))
    return [*messages, HumanMessage(case(texts))]


def _schema(question: Question) -> dict[str, Any]:
    free = {"type": "string", "maxLength": MAX_FREE_TEXT}
    fields = {name: {"enum": [*ch]} if ch else free for name, ch in question.fields.items()}
    return {"type": "object", "properties": fields, "required": [*fields]}


def _read(question: Question, text: str) -> list[str]:
    try:
        answer = parse_json_markdown(text, parser=json.loads)
        return [
            {fingerprint(choice): choice for choice in choices}[fingerprint(answer[name])]
            if choices
            else answer[name].strip()
            for name, choices in question.fields.items()
        ]
    except (ValueError, LookupError, TypeError, AttributeError):
        problem = "The model did not answer in the form that was asked for."
        raise UnusableReplyError(problem) from None
