"""Import and export for one owner's memories."""

import json
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from ...accounts.keys import Namespace
from ..collection import MemoryCollection
from ..memory import Memory, Source, Value, text_of
from .formats import Entry, to_csv, to_json


def export_memories(
    collection: MemoryCollection, kind: Literal["json", "csv"], namespace: str = ""
) -> str:
    """Oldest first, so that an import puts them back in the same order."""
    # One whose text is null says nothing, and an import would refuse it.
    held = [memory for memory in collection.list(namespace) if memory.value != {"text": None}]
    memories = sorted(held, key=lambda memory: memory.created_at, reverse=True)[::-1]
    return to_json(memories) if kind == "json" else to_csv(memories)


def new_entries(collection: MemoryCollection, entries: Sequence[Entry]) -> list[Entry]:
    """Those that an import would add: not held yet, and each only once."""
    alike = collection.alike(text_of(entry.value) for entry in entries)
    held = [memory for memory in alike if memory.status == "live"]
    seen = {_identity(m.namespace[len(m.owner) :], m.value or {}) for m in held}
    new = []
    for entry in entries:
        if (identity := _identity(entry.folder, entry.value)) not in seen:
            seen.add(identity)
            new.append(entry)
    return new


def import_entries(collection: MemoryCollection, entries: Sequence[Entry]) -> Sequence[Memory]:
    """All or nothing."""
    with collection.store.changing():
        drafts = []
        for entry in new_entries(collection, entries):
            draft = collection.draft(entry.value, entry.folder, Source("import"), entry.said_at)
            drafts.append(replace(draft, pinned=entry.pinned))
        return collection.save(drafts)


def _identity(folder: Namespace, value: Value) -> tuple[Namespace, str]:
    """The same however an editor saved its accents and spaces."""
    text = json.dumps(value, sort_keys=True, ensure_ascii=False)
    return folder, unicodedata.normalize("NFC", text).replace("\xa0", " ")
