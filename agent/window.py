"""Fits a request into the model's context window, since Ollama would cut it without a word."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage

from .errors import InputError
from .memory.record import Memory
from .prompts import as_part, calls_to_blank, render
from .state import replies_in, request_of, split_summary, split_turns
from .tokens import count_tokens

FRAME_TOKENS = 6  # what a chat template puts around each message
SMALLEST_RESULT = 32


@dataclass(frozen=True)
class Budget:
    """Shares of a window, in estimated tokens."""

    window: int
    scale: float = 1  # real tokens for each estimated one

    @property
    def prompt(self) -> int:
        return int(self.window * 3 / 4 / self.scale)  # the rest is for the reply

    @property
    def message(self) -> int:
        return self.prompt * 2 // 3

    @property
    def memories(self) -> int:
        return self.window // 16

    @property
    def tool_result(self) -> int:
        return self.window // 8


@dataclass(frozen=True)
class Fitted:
    messages: list[BaseMessage]  # the prompt
    sent: list[BaseMessage]  # the stored messages that it was made from
    memories: list[Memory]
    blanked: list[str]
    result_tokens: int
    tokens: int
    reply_tokens: int


def budget_for(window: int, messages: Sequence[BaseMessage]) -> Budget:
    """Ollama reports each prompt's real size. Where we guessed too low, guess higher."""
    for reply in reversed(replies_in(messages)):
        if (request := request_of(reply)) and reply.usage_metadata:
            scale = reply.usage_metadata["input_tokens"] / request["tokens"]
            return Budget(window, min(max(scale, 1), 3))
    return Budget(window)


def usage_of(messages: Sequence[BaseMessage]) -> tuple[int, int] | None:
    """(tokens used, window) after the last reply: Ollama's count if it gave one, else ours."""
    for reply in reversed(replies_in(messages)):
        if request := request_of(reply):
            counted = reply.usage_metadata["total_tokens"] if reply.usage_metadata else 0
            return counted or request["tokens"] + size_of([reply]), request["window"]
    return None


def size_of(messages: Sequence[BaseMessage]) -> int:
    size = 0
    for message in messages:
        size += FRAME_TOKENS + count_tokens(message.text)
        for call in message.tool_calls if isinstance(message, AIMessage) else ():
            size += 2 * FRAME_TOKENS + count_tokens(str(call["args"]))
    return size


def check_fits(text: str, window: int) -> None:
    if (size := count_tokens(text)) > (limit := Budget(window).message):
        raise InputError(
            f"This message is about {size:,} tokens, and the model's window of {window:,} has "
            f"room for {limit:,}. Send it in parts, or raise THREADGLASS_CONTEXT."
        )


def fit(
    state: Sequence[BaseMessage],
    system: str,
    tools: list[dict[str, Any]],
    *,
    recalled: dict[str, float],
    memories: Mapping[str, Memory],
    with_calls: bool,
    window: int,
) -> Fitted:
    """Leave out the oldest turns, then shorten tool results. The question always stays."""
    budget = budget_for(window, state)
    summary, chat = split_summary(state)
    turns = split_turns(chat)
    tools_size = count_tokens(as_part(tools)[1]) if tools else 0
    result_tokens = budget.tool_result
    while True:
        sent = [message for turn in turns for message in turn]
        blanked = calls_to_blank(sent, memories)
        messages, shown = render(
            system,
            summary,
            sent,
            recalled=recalled,
            memories=memories,
            blanked=blanked,
            with_calls=with_calls,
            result_tokens=result_tokens,
        )
        size = size_of(messages) + tools_size
        if size <= budget.prompt:
            break
        if len(turns) > 1:
            del turns[: max(1, len(turns) // 8)]
        elif result_tokens > SMALLEST_RESULT:
            result_tokens //= 2
        else:
            raise InputError(
                f"The system prompt, tools, memories and this message need about {size:,} tokens, "
                f"and the model's window of {window:,} has room for {budget.prompt:,}."
            )
    reply_tokens = window - int(size * budget.scale)
    return Fitted(messages, sent, shown, blanked, result_tokens, size, reply_tokens)
