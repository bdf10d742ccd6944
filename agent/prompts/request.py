"""Makes one request to the model: a prompt that fits, its tools, and a record of both."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage
from langgraph.runtime import Runtime
from langgraph.store.base import BaseStore

from ..context import Context
from ..memory.learning.judge import Judge
from ..memory.memory import Memory
from ..messages.chat import split_summary, split_turns
from ..messages.notes import Request, folded_count, notes_of
from ..models.provider import ModelInfo, Sampling
from ..models.read_reply import read_reply
from ..text.dates import utc_offset
from ..text.prompt_text import LAYOUT
from .rendering import Rendering, as_part, digest_of, memory_ids, recalled_in
from .window import budget_for, fit


@dataclass(frozen=True)
class Prompt:
    messages: list[BaseMessage]
    tools: list[dict[str, Any]]
    request: Request  # the same by reference, to be stored with the reply


def build_prompt(
    messages: Sequence[BaseMessage],
    recalled: dict[str, float],
    runtime: Runtime[Context],
    model: ModelInfo,
    with_tools: bool = True,
) -> Prompt:
    """It reads the database, so call it in a thread: all turns share the event loop."""
    context, (summary, chat) = runtime.context, split_summary(messages)
    tools = context.tool_schemas if with_tools and model.tools else []
    how = Rendering(
        system=context.options.system_prompt,
        layout=LAYOUT,
        recalled=recalled,
        memories=_still_live(memory_ids(chat) | recalled.keys(), runtime),
        with_calls=model.tools,
        utc_offset=utc_offset(),
        spelled_tools=tools if model.garbles_tools else [],
    )
    fitted = fit(messages, how, tools, budget_for(model.window, model.name, messages))
    how = fitted.how
    given = {id_ for earlier in split_turns(fitted.sent)[:-1] for id_ in recalled_in(earlier)}
    request = Request(
        checkpoint=checkpoint_of(runtime),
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
    if model.omits:
        request["omitted"] = sorted(model.omits)
    return Prompt(fitted.messages, tools, request)


async def judge_for(
    earlier: Sequence[BaseMessage], context: Context, store: BaseStore | None
) -> Judge:
    """A judge for the message after `earlier`. Its requests start like the chat's own prompt."""
    model = await context.model()
    messages, runtime = [*earlier, HumanMessage("")], Runtime(context=context, store=store)
    start = await asyncio.to_thread(build_prompt, messages, {}, runtime, model)
    # As the model counts them. Our estimate can be far higher, and would push the chat out.
    chat, tokens = start.messages[:-1], model.window - start.request["reply_tokens"]
    return Judge(context.models, model, context.stop, context.requester, chat, start.tools, tokens)


async def ask(prompt: Prompt, context: Context, model: ModelInfo) -> AIMessage:
    """The reply, with a record of its request. LangGraph streams its words as they come."""
    request = prompt.request
    sampling = Sampling(request["reply_tokens"], request["temperature"], context.options.thinking)
    chat = context.models.chat(model, sampling)
    bound = chat.bind(tools=prompt.tools) if prompt.tools else chat
    reply = await read_reply(
        bound, prompt.messages, model, context.models, context.stop, context.requester
    )
    notes_of(reply)["request"] = request
    return reply


def checkpoint_of(runtime: Runtime[Context]) -> str:
    """The checkpoint whose state this node was given."""
    return runtime.execution_info.checkpoint_id if runtime.execution_info else ""


def _still_live(ids: set[str], runtime: Runtime[Context]) -> dict[str, Memory]:
    """Read from the store for every prompt, so that a deleted memory is gone at once."""
    if (memories := runtime.context.memories_in(runtime.store)) is None:
        return {}
    if replay := runtime.context.replay:
        return replay.memories
    return {id_: memory for id_, memory in memories.resolve(ids).items() if memory.status == "live"}
