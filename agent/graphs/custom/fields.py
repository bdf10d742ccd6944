"""The fields of a graph's input, state and context: for forms, and to read what was typed."""

import dataclasses
import json
import re
import typing
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from types import UnionType
from typing import Any, Literal

from langchain_core.messages import convert_to_messages
from langgraph.graph import START
from pydantic import BaseModel, PydanticUserError, TypeAdapter, ValidationError
from typing_extensions import get_type_hints, is_typeddict

from ...errors import InputError
from ...threads.langgraph_internals import Compiled

WHOLE = "input"  # the one field of an @entrypoint that takes a string or a list, say


@dataclass(frozen=True)
class StateField:
    name: str
    hint: Any = Any
    default: Any = None

    @property
    def kinds(self) -> tuple[Any, ...]:
        """The types that it may have, apart from None."""
        is_union = typing.get_origin(self.hint) in (typing.Union, UnionType)
        kinds = typing.get_args(self.hint) if is_union else (self.hint,)
        return tuple(kind for kind in kinds if kind is not type(None))

    @property
    def item_type(self) -> Any:
        """`str` for `str` and `list[str]`, and `dict` for `list[dict[str, str]]`."""
        [kind, *others] = self.kinds or [None]
        [item, *_] = typing.get_args(kind) or [kind]
        return None if others else typing.get_origin(item) or item

    @property
    def choices(self) -> list[Any]:
        [kind, *others] = self.kinds or [None]
        if isinstance(kind, type) and issubclass(kind, Enum) and not others:
            return [member.value for member in kind]
        is_literal = typing.get_origin(kind) is Literal and not others
        return [*typing.get_args(kind)] if is_literal else []

    @property
    def label(self) -> str:
        label = re.sub(r"<class '|'>|\b[\w.]+\.|<enum '", "", str(self.hint))
        return re.sub(r"Union\[AIMessage,.*Chunk\]", "AnyMessage", label)

    def parse(self, typed: str) -> Any:
        """Plain JSON from what a person typed. Text needs no quotes."""
        if self.kinds == (str,) or typed in self.choices:
            return typed
        try:
            return json.loads(typed)
        except (ValueError, RecursionError) as error:
            if self.hint is Any or not typed.lstrip().startswith(("{", "[")):
                return typed
            raise InputError(f"{self.name} is not valid JSON: {error}.") from None

    def convert(self, value: Any) -> Any:
        """From plain JSON to the type that the graph declares."""
        if self.name == "messages" and self.item_type not in (str, dict):
            with suppress(ValueError, TypeError, LookupError, NotImplementedError):
                return convert_to_messages(value if isinstance(value, list) else [value])
        try:
            converted = TypeAdapter(self.hint).validate_python(value)
        except (PydanticUserError, TypeError, NameError):
            return value  # a type that pydantic cannot check
        except ValidationError as error:
            if _has_typed_dict(self.hint):  # LangGraph lets a TypedDict lack keys
                return value
            fault = error.errors()[0]
            place = ".".join(map(str, (self.name, *fault["loc"])))
            raise InputError(f"{place} is not valid: {fault['msg']}.") from None
        return value if _has_typed_dict(self.hint) else converted


def fields_of(schema: Any) -> dict[str, StateField]:
    """Of a TypedDict, a dataclass or a pydantic model. Empty for any other type."""
    if isinstance(schema, type) and issubclass(schema, BaseModel):
        declared = schema.model_fields
        return {n: StateField(n, f.annotation, _default(f.default)) for n, f in declared.items()}
    is_class = dataclasses.is_dataclass(schema)
    if not (is_class or is_typeddict(schema)):
        return {}
    try:
        hints = get_type_hints(schema)
    except (NameError, TypeError):
        hints = dict.fromkeys(schema.__annotations__, Any)
    if is_class:
        defaults = {f.name: _default(f.default) for f in dataclasses.fields(schema) if f.init}
        return {n: StateField(n, hints.get(n, Any), value) for n, value in defaults.items()}
    return {name: StateField(name, hint) for name, hint in hints.items()}


def input_type(graph: Compiled) -> Any:
    """Its input schema, or the type of an @entrypoint's parameter."""
    if builder := getattr(graph, "builder", None):
        return builder.input_schema
    return getattr(graph.channels.get(START), "UpdateType", Any)


def input_fields(graph: Compiled) -> dict[str, StateField]:
    fields = fields_of(hint := input_type(graph))
    if builder := getattr(graph, "builder", None):
        # Without those that LangGraph fills in itself, such as `remaining_steps`.
        fields, hint = {k: field for k, field in fields.items() if k in builder.channels}, Any
    return fields or {WHOLE: StateField(WHOLE, hint)}


def takes_one_value(graph: Compiled) -> bool:
    """Whether its input is one value, and not an object with fields."""
    return not fields_of(input_type(graph))


def state_fields(graph: Compiled) -> dict[str, StateField]:
    if (builder := getattr(graph, "builder", None)) is None:
        return {}
    fields = {
        name: field for schema in builder.schemas for name, field in fields_of(schema).items()
    }
    return {name: field for name, field in fields.items() if name in builder.channels}


def _default(value: Any) -> Any:
    return value if isinstance(value, str | int | float | list | dict) else None


def _has_typed_dict(hint: Any) -> bool:
    return is_typeddict(hint) or any(map(_has_typed_dict, typing.get_args(hint)))
