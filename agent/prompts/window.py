"""Fits a request into the model's context window, since Ollama would silently cut it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from langchain_core.messages import BaseMessage, ToolMessage

from ..errors import InputError
from ..memory.memory import Memory
from ..messages.chat import replies_in, split_summary, split_turns
from ..messages.notes import notes_of, request_of
from ..text.tokens import count_tokens, size_of, start_of
from .rendering import Rendering, as_part, calls_to_blank, render

SMALLEST_RESULT = 32


@dataclass(frozen=True)
class Budget:
    """Shares of a window, in estimated tokens."""

    window: int
    scale: float = 1  # real tokens for each estimated one, in the last prompt
    measured: int = 0  # our estimate of that prompt

    def real(self, size: int) -> int:
        """New text may be in another language, so it never counts for less than our estimate."""
        known = min(size, self.measured)
        return int(known * self.scale + (size - known) * max(self.scale, 1))

    def fits(self, size: int) -> bool:
        return self.real(size) <= self.window * 3 // 4  # the rest is for the reply

    @property
    def prompt(self) -> int:
        """The estimated size of a prompt that is sure to fit."""
        return int(self.window * 3 / 4 / max(self.scale, 1))

    @property
    def message(self) -> int:
        return self.prompt * 2 // 3

    @property
    def memories(self) -> int:
        """Tokens for the memories that every prompt has."""
        return self.window // 8

    @property
    def matches(self) -> int:
        """Tokens for the memories that a search adds to one message."""
        return self.window // 16

    @property
    def tool_result(self) -> int:
        return self.window // 8


@dataclass(frozen=True)
class Fitted:
    messages: list[BaseMessage]  # the prompt
    sent: list[BaseMessage]  # the stored messages that it was made from
    memories: list[Memory]
    how: Rendering
    tokens: int
    reply_tokens: int


def budget_for(window: int, model: str, messages: Sequence[BaseMessage]) -> Budget:
    """Ollama reports each prompt's real size, which corrects our estimate for that model."""
    for reply in reversed(replies_in(messages)):
        request = request_of(reply)
        # Requests of stored formats 1 and 2 have no layout, and were estimated in another way.
        is_alike = request and "layout" in request and notes_of(reply)["model"] == model
        if request and is_alike and reply.usage_metadata:
            scale = reply.usage_metadata["input_tokens"] / request["tokens"]
            return Budget(window, min(max(scale, 1 / 3), 3), request["tokens"])
    return Budget(window)


def usage_of(messages: Sequence[BaseMessage]) -> tuple[int, int] | None:
    """(tokens used, window) after the last reply: Ollama's count if it gave one, else ours."""
    for reply in reversed(replies_in(messages)):
        if request := request_of(reply):
            counted = reply.usage_metadata["total_tokens"] if reply.usage_metadata else 0
            return counted or request["tokens"] + size_of([reply]), request["window"]
    return None


def check_fits(text: str, window: int) -> None:
    if (size := count_tokens(text)) > (limit := Budget(window).message):
        raise InputError(
            f"This message is about {size:,} tokens, and the model's window of {window:,} has "
            f"room for {limit:,}. Send it in parts, or raise THREADGLASS_CONTEXT."
        )


def fit(
    state: Sequence[BaseMessage], how: Rendering, tools: list[dict[str, Any]], budget: Budget
) -> Fitted:
    """Leave out the oldest turns, shorten tool results, then leave out the memories that bear
    least on the question. The question and the pinned memories always stay."""
    summary, chat = split_summary(state)
    turns = split_turns(chat)
    tools_size = count_tokens(as_part(tools)[1]) if tools else 0
    result_tokens = budget.tool_result
    while True:
        sent = [message for turn in turns for message in turn]
        blanked = calls_to_blank(sent, how.memories)
        how = replace(how, blanked=blanked, cuts=_cuts(sent, result_tokens))
        messages, shown = render(summary, sent, how)
        size = size_of(messages) + tools_size
        if budget.fits(size):
            return Fitted(messages, sent, shown, how, size, budget.window - budget.real(size))
        if len(turns) > 1:
            del turns[: max(1, len(turns) // 8)]
        elif result_tokens > SMALLEST_RESULT:
            result_tokens //= 2
        elif spare := [memory.id for memory in shown if not memory.pinned]:
            how = replace(how, recalled=_without_weakest(how.recalled, spare))
        else:
            raise InputError(
                f"The system prompt, tools, memories and this message need about {size:,} tokens, "
                f"and the model's window of {budget.window:,} has room for {budget.prompt:,}."
            )


def _cuts(messages: Sequence[BaseMessage], tokens: int) -> dict[str, int]:
    results = [message for message in messages if isinstance(message, ToolMessage)]
    return {
        result.tool_call_id: len(start_of(result.text, tokens))
        for result in results
        if count_tokens(result.text) > tokens
    }


def _without_weakest(recalled: Mapping[str, float], spare: list[str]) -> dict[str, float]:
    dropped = sorted(spare, key=recalled.__getitem__)[: max(1, len(spare) // 4)]
    return {id_: score for id_, score in recalled.items() if id_ not in dropped}
