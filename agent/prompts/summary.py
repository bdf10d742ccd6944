"""When the window is full, folds the old turns into a summary: they are replaced by it.

Folded messages leave the live state, which keeps a long thread as fast as a short one. Earlier
checkpoints still hold them, and the summary says which.
"""

from collections.abc import Sequence

from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    RemoveMessage,
    SystemMessage,
)
from langgraph.constants import TAG_NOSTREAM
from langgraph.runtime import Runtime

from ..context import Context, SummaryDraft
from ..errors import ModelError
from ..messages.chat import split_summary, split_turns
from ..messages.notes import (
    Fold,
    Notes,
    ending_of,
    fold_of,
    folded_count,
    notes_of,
    request_of,
    said_at,
)
from ..models.provider import ModelInfo, Sampling
from ..models.read_reply import read_reply
from ..text import prompt_text
from ..text.dates import day_of, utc_offset
from ..text.prompt_text import MEMORY_TOOLS
from ..text.tokens import size_of, start_of
from .rendering import digest_of
from .request import checkpoint_of
from .window import Budget, budget_for

SUMMARY_ID = "summary"
MAX_WORDS = 200
TOO_LONG = "The summary went on for too long, and broke off before its end."


def is_full(messages: Sequence[BaseMessage], context: Context) -> bool:
    summary, chat = split_summary(messages)
    if len(split_turns(chat)) < 2 or context.replay:
        return False
    if _drafted(messages, context):  # the whole chat has left the model's cache, so fold it now
        return True
    model = context.models.canonical(context.options.model)
    window, used = context.models.window(model), size_of(messages)
    for position in reversed(range(len(messages))):
        request = request_of(messages[position])
        # A request from before the last fold says nothing about the size now.
        if request and request["folded"] == folded_count(summary):
            if request["left_out"]:
                return True
            # That request's size includes the system prompt, tools and memories.
            used = request["tokens"] + size_of(messages[position:])
            if notes_of(messages[position])["model"] == model:
                window = request["window"]
            break
    budget = budget_for(min(window, context.settings.context), model, messages)
    return not budget.fits(used + budget.matches)


async def fold(messages: Sequence[BaseMessage], runtime: Runtime[Context]) -> list[BaseMessage]:
    """The state update: remove the old turns, and write the summary that stands for them."""
    context, model = runtime.context, await runtime.context.model()
    summary, chat = split_summary(messages)
    budget = budget_for(model.window, model.name, messages)
    draft = _drafted(messages, context)
    old = chat[: draft.count if draft else _count_to_fold(chat, budget)]

    before = fold_of(summary) if summary else Fold(checkpoint="", count=0, covers=0, problem=None)
    text, covers, problem = summary.text if summary else "", before["covers"], None
    if draft and draft.problem:
        problem = draft.problem
    elif context.settings.overflow == "summarise":
        try:
            written = draft.text if draft else None
            text = written or await _summarise(text, old, context, model, budget)
            covers += len(old)
        except ModelError as error:
            problem = str(error)
    count, checkpoint = before["count"] + len(old), checkpoint_of(runtime)
    notes = Fold(checkpoint=checkpoint, count=count, covers=covers, problem=problem)
    return [
        *(RemoveMessage(message.id or "") for message in old),
        SystemMessage(text, id=SUMMARY_ID, response_metadata=Notes(fold=notes)),
    ]


def _count_to_fold(chat: Sequence[BaseMessage], budget: Budget) -> int:
    turns = split_turns(chat)
    kept = turns.pop()
    while len(turns) > 1 and size_of(turns[-1] + kept) <= budget.prompt // 4:
        kept = turns.pop() + kept
    return len(chat) - len(kept)


def blank_draft(
    messages: Sequence[BaseMessage], context: Context, model: ModelInfo
) -> SummaryDraft:
    """Which messages are to be folded. If there is a draft already, it is that one."""
    count = _count_to_fold(
        split_summary(messages)[1], budget_for(model.window, model.name, messages)
    )
    return _drafted(messages, context) or SummaryDraft(_digest(messages, count, context), count)


def draft_of(
    messages: Sequence[BaseMessage], update: Sequence[BaseMessage], context: Context
) -> SummaryDraft | None:
    """Keeps what `fold` returned, for the turn that will need it. None if the server failed,
    since it may be back by then. A model that rambles would only do so again."""
    *removed, summary = update
    if (problem := fold_of(summary)["problem"]) not in (None, TOO_LONG):
        return None
    count = len(removed)
    return SummaryDraft(_digest(messages, count, context), count, summary.text, problem)


def _drafted(messages: Sequence[BaseMessage], context: Context) -> SummaryDraft | None:
    """Only if it was written from these very messages, and leaves the question."""
    draft, chat = context.summary_draft, split_summary(messages)[1]
    is_usable = draft and draft.count < len(chat) and isinstance(chat[draft.count], HumanMessage)
    return (
        draft
        if draft and is_usable and draft.digest == _digest(messages, draft.count, context)
        else None
    )


def _digest(messages: Sequence[BaseMessage], count: int, context: Context) -> str:
    summary, chat = split_summary(messages)
    model = context.models.canonical(context.options.model)
    return digest_of([SystemMessage(model), *filter(None, [summary]), *chat[:count]])


async def _summarise(
    so_far: str, old: Sequence[BaseMessage], context: Context, model: ModelInfo, budget: Budget
) -> str:
    # Well over the words that are asked for, since a summary that is cut off is thrown away.
    room = budget.window // (3 if model.always_thinks else 8)
    limit = f"(Use at most {min(MAX_WORDS, budget.window // 24)} words.)"
    chat = context.models.chat(model, Sampling(room, temperature=0.3))
    silent = chat.with_config(tags=[TAG_NOSTREAM])  # not streamed as if it were the reply
    for transcript in _transcripts(old, budget.prompt - room):
        prompt = [
            SystemMessage(prompt_text.SUMMARISE),
            HumanMessage(f"{so_far}\n\n{transcript}\n\n{limit}".strip()),
        ]
        reply = await read_reply(
            silent, prompt, model, context.models, context.stop, context.requester
        )
        context.stop.check()
        if ending_of(reply) != "complete" or not reply.text.strip():
            is_long = ending_of(reply) == "length"
            raise ModelError(TOO_LONG if is_long else "The summary broke off before its end.")
        so_far = reply.text.strip()
    return so_far


def _transcripts(messages: Sequence[BaseMessage], tokens: int) -> list[str]:
    """Built from the stored messages, not from a prompt, so recalled memories stay out."""
    parts: list[list[BaseMessage]] = [[]]
    today = ""
    for message in messages:
        if not message.text or message.name in MEMORY_TOOLS:
            continue
        role = {HumanMessage: "User", AIMessage: "Assistant"}.get(type(message), "Tool")
        text = f"{role}: {start_of(' '.join(message.text.split()), tokens * 2 // 3)}"
        if role == "User" and (at := said_at(message)) and today != day_of(at, utc_offset()):
            today = day_of(at, utc_offset())
            text = f"Date: {today}\n{text}"
        line = HumanMessage(text)
        if size_of([*parts[-1], line]) > tokens:
            parts.append([])
        parts[-1].append(line)
    return ["\n".join(line.text for line in part) for part in parts]
