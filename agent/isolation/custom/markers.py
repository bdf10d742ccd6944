"""The markers that users have told the graph, and how to find them in any value."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Any

from langchain_core.messages import BaseMessage
from pydantic import BaseModel

from ...graphs.custom.explain import is_own_class
from ...messages.values import MAX_DEPTH, plain_value
from ..findings import MARKER_FORMS, Speaker, is_marker, mentions

MAX_OBJECT_DEPTH = 8  # objects may refer to each other in a circle


@dataclass(frozen=True)
class Told:
    speaker: Speaker
    sentence: str


class Markers:
    def __init__(self) -> None:
        self.told: dict[str, Told] = {}
        self._phrases: list[str] = []  # a scenario's, which can be any words

    def add(self, marker: str, speaker: Speaker, sentence: str) -> None:
        if marker not in self.told:
            self.told[marker] = Told(speaker, sentence)
            self._phrases += [] if is_marker(marker) else [marker]

    def found_in(self, text: str) -> list[str]:
        found = [m for form in MARKER_FORMS for m in form.findall(text.lower()) if m in self.told]
        found += [p for p in self._phrases if mentions(text, p, self.told[p].sentence)]
        return [*dict.fromkeys(found)]

    def of_others(self, markers: list[str], speaker: Speaker) -> list[str]:
        return [marker for marker in markers if self.told[marker].speaker.who != speaker.who]


def content_of(value: Any) -> str:
    """Its words, a line for each. Ids and field names are left out: they would match by chance."""
    return "\n".join(_lines(value, MAX_DEPTH))


def _lines(value: Any, depth: int) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, int | float):
        yield from [str(value)] if abs(value) >= 1000 else []  # a small one is likely a counter
    elif value is None or not depth:
        return
    elif isinstance(value, BaseMessage):
        fields = vars(value)
        arguments = [call["args"] for call in fields.get("tool_calls", ())]
        more = {k: v for k, v in value.additional_kwargs.items() if k != "tool_calls"}
        labels = value.response_metadata, value.name
        for part in filter(None, (value.content, arguments, fields.get("artifact"), more, *labels)):
            yield from _lines(part, depth - 1)
    elif isinstance(value, Mapping):
        is_message = "content" in value or "text" in value or "args" in value
        for name, inner in value.items():
            if not str(name).isidentifier() or "zq" in str(name).lower():
                yield str(name)
            if not (is_message and name in ("role", "type", "id", "tool_call_id")):
                yield from _lines(inner, depth - 1)
    elif isinstance(value, list | tuple):
        for inner in value:
            yield from _lines(inner, depth - 1)
    elif isinstance(value, BaseModel):
        yield from _lines(vars(value), depth - 1)
    elif is_own_class(type(value)) and not isinstance(value, Iterable | Enum):
        yield from _lines(object.__getstate__(value), min(depth - 1, MAX_OBJECT_DEPTH))
    else:
        yield from _lines(plain_value(value), depth - 1)
