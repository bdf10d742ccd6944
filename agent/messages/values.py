"""Any graph's state as plain JSON, and the chat messages in it."""

import json
from collections import Counter, deque
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from enum import Enum
from hashlib import sha256
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, convert_to_messages
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from ..text.storable import storable

MAX_DEPTH = 30


def plain_value(value: Any, depth: int = MAX_DEPTH) -> Any:
    """What JSON has no form for becomes text."""
    if isinstance(value, str | int | float | None) and not isinstance(value, Enum):
        return storable(value)
    if not depth:
        return "…"
    if isinstance(value, BaseMessage):
        value = _fields_of(value)
    elif isinstance(value, BaseModel):
        value = dict(value)
    elif is_dataclass(value):
        value = {each.name: getattr(value, each.name, None) for each in fields(value)}
    if isinstance(value, Mapping):
        return {storable(str(name)): plain_value(inner, depth - 1) for name, inner in value.items()}
    if isinstance(value, list | tuple | set | frozenset | deque):
        return [plain_value(inner, depth - 1) for inner in value]
    return storable(to_jsonable_python(value, bytes_mode="base64", fallback=repr))


def messages_in(value: Any) -> list[BaseMessage]:
    """A `messages` field may also hold strings, tuples or dictionaries, and they may lack ids."""
    messages, seen = [], Counter[str]()
    for entry in value if isinstance(value, list) else [] if value is None else [value]:
        message = entry if isinstance(entry, BaseMessage) else _as_message(entry)
        if message.id is None:
            digest = sha256(ascii((message.type, message.content)).encode()).hexdigest()[:16]
            seen[digest] += 1
            message = message.model_copy(update={"id": f"{digest}-{seen[digest]}"})
        messages.append(message)
    return messages


def changed_fields(before: Mapping[str, Any], after: Mapping[str, Any]) -> dict[str, Any]:
    """Apart from `messages`. A field that starts as an empty list has not been written."""
    return {
        name: value
        for name, value in after.items()
        if name != "messages"
        and (old := before.get(name, [])) is not value
        and plain_value(old) != plain_value(value)
    }


def has_messages(value: Any) -> bool:
    return (
        isinstance(value, list) and bool(value) and all(isinstance(m, BaseMessage) for m in value)
    )


def _as_message(entry: Any) -> BaseMessage:
    if not isinstance(entry, str):  # a bare string does not say who wrote it
        with suppress(ValueError, TypeError, LookupError, NotImplementedError):
            return convert_to_messages([entry])[0]
    return AIMessage(entry if isinstance(entry, str) else json.dumps(plain_value(entry)))


def _fields_of(message: BaseMessage) -> dict[str, Any]:
    return {"type": message.type, "content": message.content} | {k: v for k, v in message if v}
