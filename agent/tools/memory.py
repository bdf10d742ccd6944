"""The agent's own way into long-term memory. Neither tool takes a user: the run supplies that."""

from collections.abc import Sequence
from typing import Annotated, Any

from langchain_core.messages import BaseMessage, HumanMessage
from langchain_core.tools import InjectedToolArg, tool
from langgraph.runtime import get_runtime

from ..errors import ToolError
from ..memory.learning import learn, only_match
from ..memory.memories import Memories
from ..memory.record import Source
from ..state import split_summary
from ..turn import Turn
from ..wording import BLANKED
from ..words import keywords

Conversation = Annotated[Any, InjectedToolArg]  # the state's messages; hidden from the model


@tool(response_format="content_and_artifact")
def remember(fact: str, messages: Conversation, replaces: str = "") -> tuple[str, dict[str, str]]:
    """Save one lasting fact that the user told you about themselves, for all their threads.
    If it corrects a saved fact, put that old fact in `replaces`."""
    turn, memories, question = _open(messages)
    if any(m.updated_at < turn.started_at for m in memories.written_from([question.id or ""])):
        return "Memory was already updated from this message.", {}
    if BLANKED in fact or _is_off_limits(fact, messages, memories):
        raise ToolError("Not saved: that was forgotten, or said while long-term memory was off.")
    memory = learn(memories, fact, Source("agent", turn.thread_id, question.id), replaces)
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
    if turn.memories is None or not question.response_metadata.get("memory"):
        raise ToolError("Long-term memory was off for this message.")
    return turn, turn.memories, question


def _is_off_limits(fact: str, messages: Sequence[BaseMessage], memories: Memories) -> bool:
    """The model still reads what was said with memory off, and the words behind a deleted
    memory. A fact that those explain better than any other message is taken from them."""
    summary, chat = split_summary(messages)
    questions = [message for message in chat if isinstance(message, HumanMessage)]
    written = memories.written_from([question.id or "" for question in questions])
    newest = memories.resolve({memory.id for memory in written})
    spent = {
        m.source.message_id for m in written if m.id in newest and newest[m.id].status == "deleted"
    }

    barred = [memory.text for memory in memories.alike([fact]) if memory.status == "deleted"]
    barred += [summary.text] if summary else []
    allowed: list[str] = []
    for question in questions:
        is_allowed = question.response_metadata.get("memory") and question.id not in spent
        (allowed if is_allowed else barred).append(question.text)

    def support(texts: list[str]) -> int:
        return max((len({*keywords(fact)} & {*keywords(text)}) for text in texts), default=0)

    return support(barred) > support(allowed)
