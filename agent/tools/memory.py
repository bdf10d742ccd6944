"""The tools that write to the store. LangGraph fills in `runtime`, and the model never sees it."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from langchain_core.messages import BaseMessage
from langchain_core.tools import tool
from langgraph.prebuilt import ToolRuntime

from ..approval import decision_on
from ..background.stop_signal import StoppedError
from ..context import Context
from ..errors import ModelError, ToolError
from ..memory.learning.extraction import Fact, compare, memory_meant
from ..memory.learning.judge import Judge
from ..memory.learning.save import UserMessage, learn, save
from ..memory.memories import Memories
from ..memory.memory import Memory, Source, clean_value
from ..messages.chat import replies_in, split_turns
from ..messages.notes import first_said_at, may_learn_from, notes_of
from ..prompts.request import judge_for
from ..text.keywords import fingerprint, overlap
from ..text.sentences import sentences

MIN_OVERLAP = 0.6  # the share of words that the model's fact must have from the user's sentence


@tool(response_format="content_and_artifact")
async def remember(fact: str, runtime: ToolRuntime[Context]) -> tuple[str, dict[str, Any]]:
    """Save one lasting fact that the user told you about themselves, for all their threads."""
    context, memories, (earlier, question) = runtime.context, _memories(runtime), _split(runtime)
    if not may_learn_from(question):
        raise ToolError("Not saved: memory or learning was off for this message.")
    clean_value(fact)
    said = UserMessage(question, earlier, Source("agent", context.thread_id, question.id))
    before = await asyncio.to_thread(memories.learned_from, question.id or "")
    if decision_on(runtime.tool_call_id, replies_in(runtime.state["messages"])[-1]):
        judge = await judge_for(earlier, context, runtime.store)
        saved = await _save_exactly(fact, said, memories, judge)
    elif before is not None:  # each message is learned from once
        saved = before
    else:
        # The model's wording is not saved. `learn` picks out the user's own sentences.
        saved = await learn(said, memories, await judge_for(earlier, context, runtime.store))
        saved = saved or await asyncio.to_thread(_propose_earlier, fact, said, memories)
    # The result never repeats the fact, so deleting the memory leaves no copy of it here.
    return _outcome(saved, said), {"saved": {m.id: fingerprint(m.text) for m in saved}}


@tool
async def forget(fact: str, runtime: ToolRuntime[Context]) -> str:
    """Delete one saved fact, only when the user asks you to forget it. Give its saved words."""
    context, memories, (earlier, question) = runtime.context, _memories(runtime), _split(runtime)
    memory = await memory_meant(fact, memories, await judge_for(earlier, context, runtime.store))
    if memory is None:
        raise ToolError("Nothing was forgotten: no single saved fact matches those words.")
    source = Source("agent", context.thread_id, question.id)
    await asyncio.to_thread(memories.delete, memory.id, source=source)
    return "Deleted from long-term memory."


def _memories(runtime: ToolRuntime[Context]) -> Memories:
    """The part of the store that belongs to this run's user."""
    if (memories := runtime.context.memories_in(runtime.store)) is None:
        raise ToolError("Long-term memory is off in this thread.")
    return memories


def _split(runtime: ToolRuntime[Context]) -> tuple[list[BaseMessage], BaseMessage]:
    """The messages before the user's last one, and that one."""
    this_turn = split_turns(messages := runtime.state["messages"])[-1]
    return messages[: -len(this_turn)], this_turn[0]


async def _save_exactly(
    words: str, said: UserMessage, memories: Memories, judge: Judge
) -> list[Memory]:
    """Saves words that a person approved. They may have edited them, so no quote is kept."""
    fact = Fact(words, quote=None)
    with suppress(ModelError, StoppedError):  # it is then saved beside whatever it corrects
        await compare(fact, memories, judge)
    # If a later memory were among these, `save` would keep that one and drop these words.
    fact.outdated = [old for old in fact.outdated if old.said_at <= said.at]
    return await asyncio.to_thread(save, fact, said, memories, propose=False)


def _propose_earlier(fact: str, said: UserMessage, memories: Memories) -> list[Memory]:
    """After "Remember that!", the fact is in the previous message. Propose it to the user."""
    if not said.earlier:
        return []
    previous, *answers = split_turns(said.earlier)[-1]
    if not may_learn_from(previous) or any("decisions" in notes_of(m) for m in answers):
        return []
    at = first_said_at(previous)
    if memories.learned_from(previous.id or "") is not None or memories.deleted_since(at):
        return []
    sentence = max(sentences(previous.text), key=lambda sentence: overlap(sentence, fact))
    if overlap(sentence, fact) < MIN_OVERLAP:
        return []
    return save(Fact(sentence, sentence), replace(said, message=previous), memories, propose=True)


def _outcome(saved: Sequence[Memory], said: UserMessage) -> str:
    if not saved:
        return "Not saved to long-term memory."
    if any(memory.status == "proposed" for memory in saved):
        return "Not saved yet: it is waiting for a yes."
    is_new = any(memory.origin.message_id == said.source.message_id for memory in saved)
    return "Saved to long-term memory." if is_new else "Already in long-term memory."
