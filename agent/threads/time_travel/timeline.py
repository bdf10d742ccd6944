"""Looking at a thread's checkpoints across its branches: listing, tagging, finding, comparing."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from langchain_core.messages import BaseMessage
from sqlalchemy import ColumnElement, Text, func, select

from ...errors import InputError
from ...messages.values import plain_value
from ...storage.schema import steps, tags, turns
from ...text.validation import clean_name
from ..base import ThreadBase
from ..catalogue.checkpoint_row import CheckpointRow
from ..catalogue.metadata import Metadata, clean_metadata, matches
from ..catalogue.tables import ThreadTables
from ..catalogue.threads import ThreadRecord
from ..catalogue.turns import TurnRow
from ..read_state import Snapshot

BOOKMARK = "bookmark"  # a bookmark is this tag
MAX_TAGS = 20
MAX_TURN_STEPS = 200


@dataclass(frozen=True)
class Comparison:
    added: list[BaseMessage]
    removed: list[BaseMessage]
    changed: list[tuple[BaseMessage, BaseMessage]]
    fields: dict[str, tuple[Any, Any]]  # everything else that differs


@dataclass
class Timeline:
    _thread: ThreadBase
    _tables: ThreadTables

    def turns(self, limit: int | None = None) -> tuple[list[TurnRow], set[int]]:
        """The newest turns of the current branch and of all others, and the ids of the former."""
        record, tree = self._thread.record(), self._tables.turns
        if record is None or record.head is None:
            return [], set()
        current = tree.branch(record, record.head, limit)
        rows = {turn.id: turn for turn in [*current, *tree.where(record, limit=limit)]}
        return [rows[id_] for id_ in sorted(rows, reverse=True)], {turn.id for turn in current}

    def all_turns(self, question_id: str | None = None) -> list[TurnRow]:
        """Of all branches, newest first. With an id, only the attempts at that question."""
        record, table = self._thread.record(), self._tables.turns
        if record is None:
            return []
        return table.asking(record, question_id) if question_id else table.where(record)

    def is_current(self, turn: int) -> bool:
        record = self._thread.existing()
        path = self._tables.turns.branch(record, record.head or "", None)
        return any(row.id == turn for row in path)

    def steps(self, turn: TurnRow) -> list[CheckpointRow]:
        path = self._tables.checkpoints.branch(self._thread.existing(), turn.tip, MAX_TURN_STEPS)
        return list(takewhile(lambda step: step.turn == turn.id, path))

    def find(
        self,
        *,
        tag: str | Sequence[str] = (),
        node: str | None = None,
        metadata: Metadata | None = None,
        limit: int | None = None,
    ) -> list[CheckpointRow]:
        """Checkpoints of any branch that meet all the conditions, newest first."""
        if (record := self._thread.record()) is None:
            return []
        conditions = [_ran(node)] if node else []
        conditions += [_has_tag(record, name) for name in ([tag] if isinstance(tag, str) else tag)]
        conditions += [self._has_metadata(record, metadata)] if metadata else []
        return self._tables.checkpoints.where(record, *conditions, limit=limit)

    def search(self, query: str, limit: int | None = None) -> list[CheckpointRow]:
        """The same for terms with commas between. Each can be a tag, a node or `name=value`."""
        record, conditions = self._thread.existing(), []
        for term in filter(None, map(str.strip, query.split(","))):
            name, equals, value = map(str.strip, term.partition("="))
            other = self._has_metadata(record, {name: value}) if equals else _ran(term)
            conditions.append(_has_tag(record, term) | other)
        return self._tables.checkpoints.where(record, *conditions, limit=limit)

    def _has_metadata(self, record: ThreadRecord, metadata: Metadata) -> ColumnElement[bool]:
        noted = self._tables.turns.where(record, turns.c.metadata.is_not(None))
        return steps.c.turn.in_([turn.id for turn in noted if matches(turn.metadata, metadata)])

    def tags(self, turns: Collection[int] | None = None) -> dict[CheckpointRow, list[str]]:
        """Every tagged checkpoint, or those of some turns."""
        if (record := self._thread.record()) is None:
            return {}
        found: dict[str, list[str]] = {}
        for row in self._tables.catalogue.rows(select(tags).where(tags.c.thread == record.id)):
            found.setdefault(row.checkpoint, []).append(row.tag)
        tagged = steps.c.id.in_(select(tags.c.checkpoint).where(tags.c.thread == record.id))
        among = [] if turns is None else [steps.c.turn.in_(turns)]
        rows = self._tables.checkpoints.where(record, tagged, *among) if found else []
        return {step: sorted(found[step.id]) for step in rows if step.id in found}

    def set_tags(self, at: str, names: Iterable[str]) -> None:
        step = self._thread.checkpoint(at)
        self._tables.checkpoints.set_tags(self._thread.existing(), step.id, clean_tags(names))

    def tags_of(self, at: str) -> list[str]:
        step = self._thread.checkpoint(at)
        return self.tags([step.turn]).get(step, [])

    def tag(self, at: str, *names: str) -> None:
        self.set_tags(at, [*self.tags_of(at), *names])

    def bookmark(self, at: str, on: bool = True) -> None:
        others = [tag for tag in self.tags_of(at) if tag != BOOKMARK]
        self.set_tags(at, [*others, BOOKMARK] if on else others)

    def turn_of(self, at: str) -> TurnRow:
        return self._tables.turns.get(self._thread.existing(), self._thread.checkpoint(at).turn)

    def annotate(self, at: str, metadata: Metadata) -> None:
        """Replace the metadata of the turn that this checkpoint belongs to."""
        self._tables.turns.annotate(self.turn_of(at).id, clean_metadata(metadata))

    def compare(self, first: str, second: str) -> Comparison:
        """What changed in the state, from the first checkpoint to the second."""
        old, new = self._thread.state(first), self._thread.state(second)
        before, after = ({m.id: m for m in snapshot.messages} for snapshot in (old, new))
        were, are = self._fields(old), self._fields(new)
        pairs = {name: (were.get(name), are.get(name)) for name in were | are}
        return Comparison(
            added=[message for id_, message in after.items() if id_ not in before],
            removed=[message for id_, message in before.items() if id_ not in after],
            changed=[(before[i], m) for i, m in after.items() if i in before and before[i] != m],
            fields={name: pair for name, pair in pairs.items() if pair[0] != pair[1]},
        )

    def _fields(self, snapshot: Snapshot) -> dict[str, Any]:
        step = snapshot.checkpoint
        notes = {f"metadata: {k}": value for k, value in self.turn_of(step.id).metadata.items()}
        known: dict[str, Any] = {"step": step.step, "node": step.node, "next": step.next}
        known |= {"source": snapshot.metadata["source"], "tags": self.tags_of(step.id)}
        values = {k: v for k, v in snapshot.values.items() if k != "messages"}
        return known | notes | {f"state: {name}": plain_value(v) for name, v in values.items()}


def clean_tags(names: Iterable[str]) -> set[str]:
    if len(wanted := {_tag(name) for name in names}) > MAX_TAGS:
        raise InputError(f"A checkpoint can have {MAX_TAGS} tags.")
    return wanted


def _ran(node: str) -> ColumnElement[bool]:
    """Alone, or beside other nodes."""
    names = ", " + func.replace(steps.c.node, " ×", ", ", type_=Text) + ","
    return names.icontains(f", {node},", autoescape=True)


def _has_tag(record: ThreadRecord, name: str) -> ColumnElement[bool]:
    tagged = select(tags.c.checkpoint).where(tags.c.thread == record.id, tags.c.tag == _tag(name))
    return steps.c.id.in_(tagged)


def _tag(name: str) -> str:
    return clean_name(name.lower(), "A tag")
