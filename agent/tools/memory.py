"""The agent's own way into long-term memory. Neither tool takes a user: the run supplies that."""

from collections.abc import Sequence
from typing import Annotated, Any

from langchain_core.messages import BaseMessage, HumanMessage
from langchain_core.tools import InjectedToolArg, tool
from langgraph.runtime import get_runtime

from ..errors import ToolError
from ..memory.evidence import claims_in, closest, is_faithful, is_first_person, overlap
from ..memory.learning import learn, only_match
from ..memory.memories import Memories
from ..memory.record import Source
from ..turn import Turn
from ..wording import BLANKED

Conversation = Annotated[Any, InjectedToolArg]  # the state's messages; hidden from the model


@tool(response_format="content_and_artifact")
def remember(fact: str, messages: Conversation, replaces: str = "") -> tuple[str, dict[str, str]]:
    """Save one lasting fact that the user told you about themselves, for all their threads.
    If it corrects a saved fact, put that old fact in `replaces`."""
    turn, memories, question = _open(messages)
    if not question.response_metadata.get("memory"):
        raise ToolError("Not saved: memory or learning was off for this message.")
    if any(m.updated_at < turn.started_at for m in memories.written_from([question.id or ""])):
        return "Memory was already updated from this message.", {}
    fact, quote = _in_the_users_words(fact, replaces, messages, memories)
    memory = learn(memories, fact, Source("agent", turn.thread_id, question.id, quote), replaces)
    # The result never repeats the fact, so deleting the memory leaves no copy of it here.
    if memory.status == "proposed":
        return "The user has been asked whether to save this.", {"memory": memory.id}
    is_new = memory.source.message_id == question.id
    return "Saved to long-term memory." if is_new else "Already known.", {"memory": memory.id}


@tool
def forget(fact: str, messages: Conversation) -> str:
    """Delete one saved fact, only when the user asks you to forget it."""
    turn, memories, question = _open(messages)
    if (memory := only_match(memories, fact)) is None:
        raise ToolError("Nothing was forgotten: no single saved fact matches those words.")
    memories.delete(memory.id, source=Source("agent", turn.thread_id, question.id))
    return "Deleted from long-term memory."


def _open(messages: Sequence[BaseMessage]) -> tuple[Turn, Memories, HumanMessage]:
    turn = get_runtime(Turn).context
    question = next(message for message in reversed(messages) if isinstance(message, HumanMessage))
    if turn.memories is None:
        raise ToolError("Long-term memory is off in this thread.")
    return turn, turn.memories, question


def _in_the_users_words(
    fact: str, replaces: str, messages: Sequence[BaseMessage], memories: Memories
) -> tuple[str, str | None]:
    """The fact to save, and the words that support it.

    The model also reads tool results, its own replies, turns with memory off, and the words
    behind deleted memories. None of those may be where a fact comes from.
    """
    questions = [message for message in messages if isinstance(message, HumanMessage)]
    spent = memories.sources_of_deleted([question.id or "" for question in questions])
    usable = {
        q.id: q.text for q in questions if q.response_metadata.get("memory") and q.id not in spent
    }
    barred: list[str] = [
        m.text for m in messages if m.id not in usable and m.name not in ("remember", "forget")
    ]
    barred += [memory.text for memory in memories.alike([fact]) if memory.status == "deleted"]

    said_in = {claim: text for text in usable.values() for claim in claims_in(text)}
    claim = closest(list(said_in), fact)
    if BLANKED not in fact and overlap(claim, fact) >= overlap(closest(barred, fact), fact):
        # With no claim and nothing barred either, it is a translation or a free rewording.
        if not claim or is_faithful(fact, claim, said_in[claim], " ".join(barred), replaces):
            return fact, claim or None
        return claim, claim
    if is_first_person(claim) and said_in[claim] == questions[-1].text:
        return claim, claim
    raise ToolError("Not saved: only what the user says with memory on can be remembered.")
