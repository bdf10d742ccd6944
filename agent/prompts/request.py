"""Gathers all that one model call needs: recalled memories, tools, and a prompt that fits."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage

from ..context import Context
from ..memory.learning.judge import Judge
from ..memory.memory import Memory
from ..memory.recall import recall
from ..messages.chat import split_summary, split_turns
from ..messages.notes import Request, folded_count, request_of
from ..models.ollama.capabilities import ModelInfo
from ..models.read_reply import read_reply
from ..text.dates import utc_offset
from ..text.prompt_text import LAYOUT
from ..tools import schemas_for
from .rendering import Rendering, as_part, digest_of, memory_ids, recalled_in
from .window import Budget, budget_for, fit

CONTEXT_LENGTH = 300  # characters of each message of the previous turn


@dataclass(frozen=True)
class Prompt:
    messages: list[BaseMessage]
    tools: list[dict[str, Any]]
    request: Request  # the same by reference, to be stored with the reply


def recall_for(
    messages: Sequence[BaseMessage], context: Context, model: ModelInfo
) -> dict[str, float]:
    """The memories that the prompt should hold, with their scores. A turn recalls once."""
    if context.memories is None:
        return {}
    if context.replay:
        return context.replay.recalled
    *earlier, this_turn = split_turns(split_summary(messages)[1])
    if first := next(filter(None, map(request_of, this_turn)), None):
        return dict.fromkeys(first["memories"], 0.0) | first["recalled"]
    previous = [m.text[:CONTEXT_LENGTH] for t in earlier[-1:] for m in t if m.type != "tool"]
    budget = Budget(model.window)
    found = recall(context.memories, this_turn[0].text, previous, budget.memories, budget.matches)
    return {memory.id: memory.score or 0 for memory in found}


def prepare(
    messages: Sequence[BaseMessage],
    recalled: dict[str, float],
    context: Context,
    model: ModelInfo,
    checkpoint: str = "",
    *,
    with_tools: bool = True,
) -> Prompt:
    summary, chat = split_summary(messages)
    tools = context.replay.tools if context.replay else schemas_for(context)
    tools = tools if with_tools and model.tools else []
    how = Rendering(
        system=context.options.system_prompt,
        layout=LAYOUT,
        recalled=recalled,
        memories=_still_live(memory_ids(chat) | recalled.keys(), context),
        with_calls=model.tools,
        utc_offset=utc_offset(),
        spelled_tools=tools if model.garbles_tools else [],
    )
    fitted = fit(messages, how, tools, budget_for(model.window, model.name, messages))
    how = fitted.how
    given = {id_ for earlier in split_turns(fitted.sent)[:-1] for id_ in recalled_in(earlier)}
    request = Request(
        checkpoint=checkpoint,
        digest=digest_of(fitted.messages),
        folded=folded_count(summary),
        system=as_part(how.system)[0],
        tools=as_part(tools)[0] if tools else None,
        layout=as_part(how.layout)[0],
        spelled_tools=bool(how.spelled_tools),
        utc_offset=how.utc_offset,
        span=[fitted.sent[0].id or "", fitted.sent[-1].id or ""],
        left_out=len(chat) - len(fitted.sent),
        calls=model.tools,
        cuts=dict(how.cuts),
        blanked=list(how.blanked),
        recalled={id_: score for id_, score in how.recalled.items() if score or id_ not in given},
        memories={memory.id: memory.version for memory in fitted.memories},
        tokens=fitted.tokens,
        window=model.window,
        reply_tokens=fitted.reply_tokens,
        temperature=context.options.temperature,
        think=model.think(context.options.thinking),
    )
    return Prompt(fitted.messages, tools, request)


async def judge_for(earlier: Sequence[BaseMessage], context: Context) -> Judge:
    """For questions about the message that follows `earlier`. They begin as its prompt did."""
    model = await context.model()
    start = await asyncio.to_thread(prepare, [*earlier, HumanMessage("")], {}, context, model)
    chat, tokens = start.messages[:-1], start.request["tokens"]
    return Judge(context.models, model, context.stop, context.requester, chat, start.tools, tokens)


async def ask(prompt: Prompt, context: Context, model: ModelInfo) -> AIMessage:
    """The reply, with a record of its request. LangGraph streams its words as they come."""
    request = prompt.request
    chat = context.models.chat(
        model,
        thinking=context.options.thinking,
        temperature=request["temperature"],
        num_predict=request["reply_tokens"],
    )
    bound = chat.bind(tools=prompt.tools) if prompt.tools else chat
    reply = await read_reply(
        bound, prompt.messages, model, context.models, context.stop, context.requester
    )
    reply.response_metadata["request"] = request
    return reply


def _still_live(ids: set[str], context: Context) -> dict[str, Memory]:
    """Read from the store for every prompt, so that a deleted memory is gone at once."""
    if context.memories is None:
        return {}
    if context.replay:
        return context.replay.memories
    newest = context.memories.resolve(ids)
    return {id_: memory for id_, memory in newest.items() if memory.status == "live"}
