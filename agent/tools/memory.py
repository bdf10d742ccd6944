"""The agent's own way into long-term memory. Neither tool takes a user: the run supplies that."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Annotated, Any

from langchain_core.messages import BaseMessage
from langchain_core.tools import InjectedToolArg, tool
from langgraph.runtime import get_runtime

from ..background.stop_signal import StoppedError
from ..context import Context
from ..errors import ModelError, ToolError
from ..memory.learning.extraction import Fact, compare, memory_meant
from ..memory.learning.judge import Judge
from ..memory.learning.save import UserMessage, learn, save
from ..memory.memories import Memories
from ..memory.memory import Memory, Source, clean_value
from ..messages.chat import split_turns
from ..messages.notes import first_said_at, may_learn_from
from ..text.keywords import fingerprint, overlap
from ..text.sentences import sentences

JudgeMaker = Callable[[Sequence[BaseMessage], Context], Awaitable[Judge]]
POINTS_AT = 0.6  # share of words


@dataclass(frozen=True)
class Circumstances:
    """What a memory tool is told besides the model's arguments."""

    messages: Sequence[BaseMessage]
    is_approved: bool
    make_judge: JudgeMaker


Hidden = Annotated[Any, InjectedToolArg]  # the model neither sees nor sets it


@tool(response_format="content_and_artifact")
async def remember(fact: str, circumstances: Hidden) -> tuple[str, dict[str, Any]]:
    """Save one lasting fact that the user told you about themselves, for all their threads."""
    context, memories, earlier, question = _open(circumstances)
    if not may_learn_from(question):
        raise ToolError("Not saved: memory or learning was off for this message.")
    clean_value(fact)
    said = UserMessage(question, earlier, Source("agent", context.thread_id, question.id))
    judge = await circumstances.make_judge(earlier, context)
    before = await asyncio.to_thread(memories.learned_from, question.id or "")
    if circumstances.is_approved:
        saved = await _save_exactly(fact, said, memories, judge)
    elif before is not None:  # each message is learned from once
        saved = before
    else:
        # The call only says that now is the time. What is saved are the user's own words.
        saved = await learn(said, memories, judge)
        saved = saved or await asyncio.to_thread(_propose_earlier, fact, said, memories)
    # The result never repeats the fact, so deleting the memory leaves no copy of it here.
    return _outcome(saved, said), {"saved": {m.id: fingerprint(m.text) for m in saved}}


@tool
async def forget(fact: str, circumstances: Hidden) -> str:
    """Delete one saved fact, only when the user asks you to forget it. Give its saved words."""
    context, memories, earlier, question = _open(circumstances)
    memory = await memory_meant(fact, memories, await circumstances.make_judge(earlier, context))
    if memory is None:
        raise ToolError("Nothing was forgotten: no single saved fact matches those words.")
    source = Source("agent", context.thread_id, question.id)
    await asyncio.to_thread(memories.delete, memory.id, source=source)
    return "Deleted from long-term memory."


def _open(circumstances: Circumstances) -> tuple[Context, Memories, list[BaseMessage], BaseMessage]:
    """The run, its user's memories, the messages before the question, and the question."""
    context = get_runtime(Context).context
    if context.memories is None:
        raise ToolError("Long-term memory is off in this thread.")
    this_turn = split_turns(circumstances.messages)[-1]
    return context, context.memories, [*circumstances.messages[: -len(this_turn)]], this_turn[0]


async def _save_exactly(
    words: str, said: UserMessage, memories: Memories, judge: Judge
) -> list[Memory]:
    """No quote goes with them: the person may have edited something out."""
    fact = Fact(words, quote=None)
    with suppress(ModelError, StoppedError):  # it is then saved beside whatever it corrects
        await compare(fact, memories, judge)
    fact.outdated = [old for old in fact.outdated if old.said_at <= said.at]  # else it would yield
    return await asyncio.to_thread(save, fact, said, memories, propose=False)


def _propose_earlier(fact: str, said: UserMessage, memories: Memories) -> list[Memory]:
    """After "Remember that", the words are in the previous message. Only the user can be sure."""
    if not said.earlier:
        return []
    previous, *answers = split_turns(said.earlier)[-1]
    if not may_learn_from(previous) or any("decisions" in m.response_metadata for m in answers):
        return []
    at = first_said_at(previous)
    if memories.learned_from(previous.id or "") is not None or memories.deleted_since(at):
        return []
    sentence = max(sentences(previous.text), key=lambda sentence: overlap(sentence, fact))
    if overlap(sentence, fact) < POINTS_AT:
        return []
    return save(Fact(sentence, sentence), replace(said, message=previous), memories, propose=True)


def _outcome(saved: Sequence[Memory], said: UserMessage) -> str:
    if not saved:
        return "Not saved to long-term memory."
    if any(memory.status == "proposed" for memory in saved):
        return "Not saved yet: it is waiting for a yes."
    is_new = any(memory.origin.message_id == said.source.message_id for memory in saved)
    return "Saved to long-term memory." if is_new else "Already in long-term memory."
