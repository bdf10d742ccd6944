"""Who the graph is told that it is talking to, and which keys it really looks up."""

import inspect
import re
import uuid
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Any
from zlib import crc32

from ...errors import InputError
from ...graphs.custom.explain import calling_line
from ...graphs.custom.fields import StateField, fields_of, input_fields
from ...graphs.custom.inputs import RESERVED
from ...threads.langgraph_internals import Compiled
from ..findings import Speaker
from .options import CheckOptions, is_key

_IS_TENANT = re.compile(
    r"(?i)(tenant|org|organi[sz]ation)(_?id)?|(team|workspace|company)_?id"
).fullmatch
_IS_PERSON = re.compile(r"(?i)id$|user|customer|account|owner|client|member|name|mail").search


class Keys:
    def __init__(self, options: CheckOptions) -> None:
        self._options = options
        self.fields: dict[str, StateField] = {}  # of its input and context
        self.read: set[str] = set()
        self.missed: dict[str, str] = {}  # what it looked for in vain, with the line

    def declare(self, graph: Compiled) -> None:
        self.fields = input_fields(graph) | fields_of(graph.context_schema)

    def takes(self, key: str) -> bool:
        return key in self.read or key in self.fields

    def of(self, speaker: Speaker) -> dict[str, Any]:
        names = {self._options.user_key: speaker.user, self._options.tenant_key: speaker.tenant}
        return {key: self._typed(key, name) for key, name in names.items()}

    def watched(self, values: dict[str, Any]) -> dict[str, Any]:
        """The same dictionary, but it notes each key that is looked up."""
        return values if isinstance(values, _Watched) else _Watched(values).reporting_to(self)

    def note(self, key: Any, is_there: bool) -> None:
        if not isinstance(key, str) or key in RESERVED:
            return
        if is_there:
            self.read.add(key)
        elif key not in self.missed:
            self.missed[key] = calling_line()

    def other_user_keys(self) -> list[str]:
        """Names that it wanted and was not given, which might stand for the user."""
        return [key for key in self._not_given() if _IS_PERSON(key) and is_key(key)]

    def other_tenant_keys(self) -> list[str]:
        return [key for key in self._not_given() if _IS_TENANT(key)]

    def _not_given(self) -> list[str]:
        options = self._options
        given = {options.user_key, options.tenant_key, *options.context, *options.input}
        return [key for key in self.missed | self.fields if key not in given]

    def _typed(self, key: str, name: str) -> Any:
        """A graph may declare its ids as numbers or UUIDs."""
        for value in (name, crc32(name.encode()), uuid.uuid5(uuid.NAMESPACE_OID, name)):
            with suppress(InputError):
                return self.fields.get(key, StateField(key)).convert(value)
        return name


def is_misspelling(key: str, given: str) -> bool:
    """`userId` and `user` are of `user_id`. `customer_id` is not."""
    one, other = (re.sub(r"[\W_]", "", name).lower() for name in (key, given))
    return SequenceMatcher(None, one, other).ratio() >= 0.8


class _Watched(dict[str, Any]):
    _keys: Keys | None = None

    def reporting_to(self, keys: Keys) -> "_Watched":
        self._keys = keys
        return self

    def __getitem__(self, key: str) -> Any:
        self._note(key)
        return super().__getitem__(key)

    def get(self, key: str, default: Any = None) -> Any:
        self._note(key)
        return super().get(key, default)

    def copy(self) -> Any:
        return self._keys.watched(dict(self)) if self._keys else dict(self)

    def __reduce__(self) -> Any:
        return dict, (dict(self),)

    def _note(self, key: str) -> None:
        frame: Any = inspect.currentframe()
        reader = frame.f_back.f_back.f_globals.get("__name__", "")
        if self._keys and not reader.startswith(("langgraph.", "langchain_core.")):
            self._keys.note(key, key in self)
