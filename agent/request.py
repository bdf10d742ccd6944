"""Gathers all that one model call needs: recalled memories, tools, and a prompt that fits."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import BaseMessage
from langchain_core.runnables import Runnable

from .memory.recall import recall
from .memory.record import Memory
from .models.registry import ModelInfo
from .prompts import as_part, digest_of, memory_ids, recalled_in
from .state import Request, folded_count, replies_in, split_summary, split_turns
from .tools import schemas_for
from .turn import Turn
from .window import Budget, fit


@dataclass(frozen=True)
class Prompt:
    messages: list[BaseMessage]
    tools: list[dict[str, Any]]
    request: Request  # the same by reference, to be stored with the reply


def prepare(
    messages: Sequence[BaseMessage],
    turn: Turn,
    model: ModelInfo,
    *,
    checkpoint: str = "",
    with_tools: bool = True,
    search: bool = True,
) -> Prompt:
    summary, chat = split_summary(messages)
    recalled, live = _memories(chat, turn, model, search=search)
    tools = turn.replay.tools if turn.replay else schemas_for(turn)
    tools = tools if with_tools and model.tools else []
    system = turn.options.system_prompt
    fitted = fit(
        messages,
        system,
        tools,
        recalled=recalled,
        memories=live,
        with_calls=model.tools,
        window=model.window,
    )
    request = Request(
        checkpoint=checkpoint,
        digest=digest_of(fitted.messages),
        folded=folded_count(summary),
        system=as_part(system)[0],
        tools=as_part(tools)[0] if tools else None,
        span=[fitted.sent[0].id or "", fitted.sent[-1].id or ""],
        left_out=len(chat) - len(fitted.sent),
        calls=model.tools,
        clip=fitted.result_tokens,
        blanked=fitted.blanked,
        recalled=recalled,
        memories={memory.id: memory.version for memory in fitted.memories},
        tokens=fitted.tokens,
        window=model.window,
        reply_tokens=fitted.reply_tokens,
        temperature=turn.options.temperature,
        think=turn.options.thinking and model.thinking,
    )
    return Prompt(fitted.messages, tools, request)


def chat_for(
    prompt: Prompt, turn: Turn, model: ModelInfo
) -> Runnable[LanguageModelInput, BaseMessage]:
    request = prompt.request
    chat = turn.models.chat(
        model,
        thinking=request["think"],
        temperature=request["temperature"],
        num_predict=request["reply_tokens"],
    )
    return chat.bind(tools=prompt.tools) if prompt.tools else chat


def _memories(
    chat: Sequence[BaseMessage], turn: Turn, model: ModelInfo, *, search: bool
) -> tuple[dict[str, float], dict[str, Memory]]:
    """What this turn recalls, with scores, and every live memory that the chat refers to."""
    if turn.memories is None:
        return {}, {}
    if turn.replay:
        return turn.replay.recalled, turn.replay.memories
    this_turn = split_turns(chat)[-1]
    recalled = recalled_in(this_turn)
    if search and not replies_in(this_turn):
        found = recall(turn.memories, this_turn[0].text, Budget(model.window).memories)
        recalled = {memory.id: memory.score or 0 for memory in found}
    newest = turn.memories.resolve(memory_ids(chat) | recalled.keys())
    return recalled, {id_: memory for id_, memory in newest.items() if memory.status == "live"}
