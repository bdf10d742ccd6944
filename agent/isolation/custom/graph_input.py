"""Puts a message into the input of any graph, with or without `messages`."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

from langchain_core.messages import HumanMessage
from pydantic import PydanticUserError, TypeAdapter
from typing_extensions import is_typeddict

from ...errors import InputError
from ...graphs.custom.fields import WHOLE, StateField, input_fields, input_type, takes_one_value
from ...graphs.custom.inputs import is_chat, message_input
from ...text.ids import new_id
from ...threads.langgraph_internals import Compiled
from .schema_values import Filler

_IS_MESSAGE = re.compile(r"(?i)question|query|input|message|text|prompt|request|topic").search


def input_for(graph: Compiled, text: str, given: Mapping[str, Any], needed: Collection[str]) -> Any:
    """`given` are values for fields that it may have. `needed` fields are filled in any case."""
    fields, message = input_fields(graph), HumanMessage(text, id=new_id())
    if takes_one_value(graph):
        if is_chat(graph):
            return message_input(graph, message)
        if fields[WHOLE].hint is dict or getattr(fields[WHOLE].hint, "__origin__", None) is dict:
            return {"messages": [message], **dict.fromkeys(needed, text), **given}
        return _filled(fields[WHOLE], text)
    values = {name: _typed(fields[name], given[name]) for name in given.keys() & fields.keys()}
    if is_chat(graph):
        values |= message_input(graph, message)
    elif name := _message_field(fields, given):
        values[name] = [message] if "Message" in fields[name].label else _filled(fields[name], text)
    for name in ({*needed} | _required(graph)) & fields.keys() - values.keys():
        values[name] = _filled(fields[name], text)
    if hasattr(graph, "builder"):
        return values
    return StateField(WHOLE, input_type(graph)).convert(values)


def _message_field(fields: dict[str, StateField], given: Collection[str]) -> str | None:
    texts = [
        name
        for name, field in fields.items()
        if name not in given and (field.kinds == (str,) or "Message" in field.label)
        if not name.lower().endswith("id")
    ]
    return next((name for name in texts if _IS_MESSAGE(name)), texts[0] if texts else None)


def _required(graph: Compiled) -> set[str]:
    """A TypedDict that is the whole state also lists what the nodes write."""
    schema, builder = input_type(graph), getattr(graph, "builder", None)
    if is_typeddict(schema):
        return set() if builder and schema is builder.state_schema else {*schema.__required_keys__}
    return {*_json_schema(schema).get("required", ())}


def _typed(field: StateField, value: Any) -> Any:
    return field.convert(field.parse(value) if isinstance(value, str) else value)


def _filled(field: StateField, text: str) -> Any:
    with suppress(InputError):
        return field.convert(Filler([text]).fill(_json_schema(field.hint)))
    return text


def _json_schema(hint: Any) -> dict[str, Any]:
    with suppress(PydanticUserError, TypeError, NameError):
        return TypeAdapter(hint).json_schema()
    return {}
