"""What the approval node asks, and what a person answers."""

from collections.abc import Mapping
from typing import Any, Literal

from langchain_core.messages import AIMessage, ToolCall, ToolMessage
from pydantic import BaseModel, ConfigDict, Field

from .messages.notes import Notes, notes_of, with_notes
from .text.ids import new_id

NO_LONGER_WAITING = "That approval is no longer waiting: it has been answered, or left behind."


class Decision(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    action: Literal["approve", "decline"]
    arguments: dict[str, Any] | None = None  # in place of the model's
    reason: str = Field(default="", max_length=2000)  # the model reads this


class Interruption(BaseModel):
    """One `interrupt(value)` in a graph of your own."""

    id: str
    node: str
    value: Any


class Approval(BaseModel):
    """A turn that waits. An answer must name this id, so a stale tab cannot approve a newer one."""

    id: str
    calls: list[ToolCall] = []
    interrupts: list[Interruption] = []
    model: str | None = None  # if the turn runs with another than the thread's


def with_decisions(reply: AIMessage, decisions: Mapping[str, dict[str, Any]]) -> AIMessage:
    """The same message, carrying the answers for the tools node to read."""
    calls = []
    for call in reply.tool_calls:
        edited = decisions.get(call["id"] or "", {}).get("arguments")
        calls.append(call if edited is None else {**call, "args": edited})
    return with_notes(reply.model_copy(update={"tool_calls": calls}), decisions=dict(decisions))


def decision_on(call_id: str | None, reply: AIMessage) -> Decision | None:
    made = notes_of(reply).get("decisions", {}).get(call_id or "")
    return Decision(**made) if made else None


def declined(call: ToolCall, reason: str) -> ToolMessage:
    return ToolMessage(
        f"The user declined {call['name']}, so it did not run. {reason}".strip(),
        id=new_id(),
        name=call["name"],
        tool_call_id=call["id"],
        status="error",
        response_metadata=Notes(declined=True),
    )
