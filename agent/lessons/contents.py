"""All the checkpoints and store items in a sandbox, so that a step can show what it changed."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from langchain_core.messages import BaseMessage
from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple
from langgraph.pregel import Pregel
from langgraph.store.base import BaseStore

from ..text.preview import preview
from .sandbox import Sandbox


class Saved(NamedTuple):
    id: str
    parent: str | None
    thread: str
    step: int
    state: list[str]  # a line for each field
    is_new: bool = False


class Item(NamedTuple):
    namespace: str
    key: str
    value: str
    written_at: str = ""
    change: str = ""  # "new", "changed" or "removed"


@dataclass(frozen=True)
class Contents:
    checkpoints: list[Saved]
    items: list[Item]

    def since(self, before: "Contents") -> "Contents":
        """With each change marked."""
        seen = {saved.id for saved in before.checkpoints}
        old = {item[:2]: item for item in before.items}
        items = []
        for item in self.items:
            was = old.pop(item[:2], None)
            items.append(item._replace(change="" if was == item else "changed" if was else "new"))
        items += [item._replace(change="removed") for item in old.values()]
        return Contents([s._replace(is_new=s.id not in seen) for s in self.checkpoints], items)


def contents_of(box: Sandbox) -> Contents:
    checkpoints: dict[str, Saved] = {}
    items: dict[tuple[str, str], Item] = {}
    for holder in _holders(box):
        if isinstance(holder, BaseCheckpointSaver):
            with suppress(sqlite3.ProgrammingError):  # the lesson has closed it
                checkpoints |= {each.checkpoint["id"]: _saved(each) for each in holder.list(None)}
        elif isinstance(holder, BaseStore):
            for found in holder.search((), limit=1000):
                item = Item(
                    repr(found.namespace),
                    found.key,
                    preview(str(found.value), 200),
                    str(found.updated_at),
                )
                items[item.namespace, item.key] = item
    return Contents([checkpoints[id_] for id_ in sorted(checkpoints)], [*items.values()])


def _holders(box: Sandbox) -> Iterator[object]:
    yield from (box.workspace.checkpointer, box.workspace.store)
    for value in box.variables.values():
        yield from (value.checkpointer, value.store) if isinstance(value, Pregel) else (value,)


def _saved(saved: CheckpointTuple) -> Saved:
    parent = saved.parent_config["configurable"]["checkpoint_id"] if saved.parent_config else None
    thread, state = saved.config["configurable"]["thread_id"], saved.checkpoint["channel_values"]
    return Saved(saved.checkpoint["id"], parent, thread, saved.metadata["step"], _lines(state))


def _lines(state: Mapping[str, Any]) -> list[str]:
    def brief(value: Any) -> str:
        if isinstance(value, list) and value and isinstance(value[0], BaseMessage):
            said = " | ".join(m.text for m in value if m.type != "ai" and m.text)
            return preview(f"({len(value)}) {said}", 120)
        return preview(repr(value), 80)

    own = [name for name in state if not name.startswith(("branch:", "join:", "__"))]
    return [f"{name}: {brief(state[name])}" for name in own]
