"""One version of one memory, and the limits on what it may hold."""

import json
import time
from dataclasses import dataclass, replace
from typing import Any, Literal

from ..accounts.keys import Namespace, owner_of
from ..errors import InputError
from ..text.validation import clean_name, clean_text

MAX_MEMORY_LENGTH = 4000
MAX_NESTING = 10
DEFAULT_FOLDER = "memories"

Value = dict[str, Any]
Author = Literal["user", "agent", "learned", "import", "code"]
Action = Literal[
    "added",
    "proposed",
    "accepted",
    "merged",
    "edited",
    "repeated",
    "moved",
    "pinned",
    "unpinned",
    "deleted",
    "restored",
]
Status = Literal["live", "proposed", "deleted"]


@dataclass(frozen=True)
class Source:
    """Who made a change, and from which words."""

    author: Author = "user"
    thread_id: str | None = None
    message_id: str | None = None
    quote: str | None = None


BY_HAND = Source()


@dataclass(frozen=True)
class Origin:
    """Who said a memory's words, where and when. Pinning, moving and undoing keep it."""

    said_at: float
    author: Author = "user"
    thread_id: str | None = None
    message_id: str | None = None

    @classmethod
    def of(cls, source: Source, said_at: float) -> "Origin":
        return cls(said_at, source.author, source.thread_id, source.message_id)


@dataclass(frozen=True)
class Memory:
    id: str  # equals the key, unless code chose the key with `store.put`
    namespace: Namespace
    key: str
    value: Value | None  # None once erased
    source: Source
    origin: Origin
    created_at: float
    updated_at: float
    version: int = 1
    action: Action = "added"
    status: Status | None = "live"  # None on versions that a newer one replaced
    pinned: bool = False
    replaces: str | None = None  # the memory that a proposal would correct
    score: float | None = None  # set on search results

    @property
    def text(self) -> str:
        return "" if self.value is None else text_of(self.value)

    @property
    def said_at(self) -> float:
        return self.origin.said_at

    @property
    def owner(self) -> Namespace:
        return owner_of(self.namespace)

    @property
    def folder(self) -> str:
        """The namespace below its owner, as people type it: `preferences/food`."""
        return "/".join(self.namespace[len(self.owner) :])

    @property
    def place(self) -> str:
        """The whole namespace, as LangGraph's store knows it."""
        return "/".join(self.namespace)

    def then(self, action: Action, source: Source = BY_HAND, **changes: Any) -> "Memory":
        """The next version."""
        now, status = time.time(), action if action in ("deleted", "proposed") else "live"
        origin = Origin.of(source, now) if action == "edited" else self.origin
        changes = {"status": status, "origin": origin, "updated_at": now, "score": None} | changes
        return replace(self, version=self.version + 1, action=action, source=source, **changes)


def text_of(value: Any) -> str:
    """A value as one readable line, for prompts and for search."""
    if isinstance(value, dict):
        if value.keys() == {"text"}:
            return text_of(value["text"])
        return "; ".join(f"{name}: {text_of(inner)}" for name, inner in value.items())
    if isinstance(value, list):
        return ", ".join(map(text_of, value))
    return value if isinstance(value, str) else json.dumps(value)


def is_plain_text(value: Value) -> bool:
    return value.keys() == {"text"} and isinstance(value["text"], str)


def clean_value(content: str | Value) -> Value:
    """What the store will hold: `{"text": ...}` for text, or the JSON object as given."""
    value = {"text": content.replace("\xa0", " ").strip()} if isinstance(content, str) else content
    if not isinstance(value, dict):
        raise InputError("A memory is text or a JSON object.")
    _check_json(value, MAX_NESTING)
    clean_text(text_of(value), "A memory", MAX_MEMORY_LENGTH)
    return value


def _check_json(value: Any, depth_left: int) -> None:
    if isinstance(value, dict | list):
        if depth_left == 0:
            raise InputError(f"A memory can nest {MAX_NESTING} levels deep.")
        if isinstance(value, dict) and not all(isinstance(name, str) for name in value):
            raise InputError("The field names of a memory must be text.")
        for inner in value.values() if isinstance(value, dict) else value:
            _check_json(inner, depth_left - 1)
    elif not isinstance(value, str | int | float | None):
        raise InputError(f"A memory holds JSON, which has no {type(value).__name__}.")
    elif isinstance(value, int | float) and not abs(value) < 2**63:
        raise InputError("A number here is too large, or not a number. Put it in quotes.")


def clean_folder(folder: str) -> Namespace:
    """`preferences/food` as namespace labels."""
    if not folder.strip():
        return (DEFAULT_FOLDER,)
    labels = tuple(filter(None, map(str.strip, clean_name(folder, "A namespace").split("/"))))
    if "." in folder or "*" in folder or not labels:
        raise InputError("A namespace is names joined by /, with no dots or stars.")
    return labels


def by_score(memory: Memory) -> float:
    """A sort key that puts the best match first."""
    return -(memory.score or 0)
