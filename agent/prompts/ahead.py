"""Does the slow parts of the next turn before its message is known."""

import asyncio
from collections.abc import AsyncIterator, Sequence

from langchain_core.messages import BaseMessage
from langgraph.runtime import Runtime

from ..context import Context, SummaryDraft
from ..messages.notes import new_question
from ..models.provider import Sampling
from ..models.read_reply import read_reply
from ..state import merge_messages
from ..text.tokens import size_of
from .recall import plan_recall
from .request import build_prompt
from .summary import blank_draft, draft_of, fold, is_full


async def draft_summary(
    state: Sequence[BaseMessage], runtime: Runtime[Context]
) -> AsyncIterator[SummaryDraft | None]:
    """First a blank draft, and then the written one. Only None if there is room for a message as
    long as this user's longest."""
    asked = [message for message in state if message.type == "human"]
    longest = max(asked, key=lambda message: size_of([message]), default=None)
    text = f"{longest.text if longest else ''}{' word' * 40}"
    coming, context = [*state, new_question(text, memory=False)], runtime.context
    if not is_full(coming, context):
        yield None
        return
    yield blank_draft(coming, context, await context.model())
    yield draft_of(coming, await fold(coming, runtime), context)


async def read_ahead(
    state: Sequence[BaseMessage], runtime: Runtime[Context], *, has_read: bool
) -> None:
    """Sends the next prompt with an empty message, so the server has all before it in its cache.
    `has_read` says that the thread so far is there already."""
    context, coming = runtime.context, [*state, new_question("", memory=False)]
    model = await context.model()
    if context.summary_draft and is_full(coming, context):
        coming, has_read = merge_messages(coming, [await fold(coming, runtime)]), False
    recalled = (await plan_recall(coming, runtime, model)).choose([])
    prompt = await asyncio.to_thread(build_prompt, coming, recalled, runtime, model)
    if model.is_metered or (has_read and not prompt.messages[-1].text):
        return
    *before, last = prompt.messages
    chat = context.models.chat(model, Sampling(1, 0, context.options.thinking))
    bound = chat.bind(tools=prompt.tools) if prompt.tools else chat
    messages = [*before, last.model_copy(update={"content": f"{last.text}OK"})]
    await read_reply(bound, messages, model, context.models, context.stop, context.requester)
