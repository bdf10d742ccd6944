"""Gathers all that one model call needs: recalled memories, tools, and a prompt that fits."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage

from .memory.recall import recall
from .memory.record import Memory
from .models.registry import ModelInfo
from .models.streaming import read_reply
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


def recall_for(messages: Sequence[BaseMessage], turn: Turn, model: ModelInfo) -> dict[str, float]:
    """The score of each memory that bears on the question, by its id. A turn searches once."""
    if turn.memories is None:
        return {}
    if turn.replay:
        return turn.replay.recalled
    this_turn = split_turns(messages)[-1]
    if replies_in(this_turn):
        return recalled_in(this_turn)
    found = recall(turn.memories, this_turn[0].text, Budget(model.window).memories)
    return {memory.id: memory.score or 0 for memory in found}


def prepare(
    messages: Sequence[BaseMessage],
    recalled: dict[str, float],
    turn: Turn,
    model: ModelInfo,
    checkpoint: str = "",
    *,
    with_tools: bool = True,
) -> Prompt:
    summary, chat = split_summary(messages)
    live = _still_live(memory_ids(chat) | recalled.keys(), turn)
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


async def ask(prompt: Prompt, turn: Turn, model: ModelInfo) -> AIMessage:
    """The reply, with a record of its request. LangGraph streams its words as they come."""
    request = prompt.request
    chat = turn.models.chat(
        model,
        thinking=request["think"],
        temperature=request["temperature"],
        num_predict=request["reply_tokens"],
    )
    bound = chat.bind(tools=prompt.tools) if prompt.tools else chat
    reply = await read_reply(bound, prompt.messages, model, turn.models, turn.stop, turn.ticket)
    reply.response_metadata["request"] = request
    return reply


def _still_live(ids: set[str], turn: Turn) -> dict[str, Memory]:
    """Read from the store for every prompt, so that a deleted memory is gone at once."""
    if turn.memories is None:
        return {}
    if turn.replay:
        return turn.replay.memories
    newest = turn.memories.resolve(ids)
    return {id_: memory for id_, memory in newest.items() if memory.status == "live"}
