"""What `thread.stream()` yields while a turn runs."""

from dataclasses import dataclass

from langchain_core.messages import ToolCall, ToolMessage

from .messages.notes import Ending


@dataclass(frozen=True)
class Step:
    """A node of the graph starts."""

    node: str


@dataclass(frozen=True)
class InLine:
    """On a shared server, the turn waits for the model: 1 is next, and 0 ends the wait."""

    place: int


@dataclass(frozen=True)
class Token:
    text: str


@dataclass(frozen=True)
class Thought:
    """A piece of a thinking model's reasoning."""

    text: str


@dataclass(frozen=True)
class ToolCalled:
    call: ToolCall


@dataclass(frozen=True)
class ToolAnswered:
    result: ToolMessage


@dataclass(frozen=True)
class Reply:
    """The last event of a turn, and what `thread.send()` returns."""

    text: str
    model: str
    ending: Ending


Event = Step | InLine | Token | Thought | ToolCalled | ToolAnswered | Reply
