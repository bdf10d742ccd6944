"""Adding, changing and finding the memories of one owner. Every change is a new version."""

import builtins
import time
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from ..accounts.keys import Namespace
from ..errors import ConflictError, InputError, NotFoundError
from ..text.ids import new_id
from ..text.keywords import fingerprint
from .memory import (
    BY_HAND,
    DEFAULT_FOLDER,
    Action,
    Memory,
    Origin,
    Source,
    Status,
    Value,
    clean_folder,
    clean_value,
)
from .store import MemoryStore
from .undo import is_undone, undoing, without_twins

MAX_PINNED_LENGTH = 2000  # pinned memories go into every prompt, so they must always fit


class MemoryCollection(ABC):
    """The memories of one owner. It cannot name any other owner's."""

    def __init__(self, store: MemoryStore) -> None:
        self.store = store
        self._history = store.history

    @abstractmethod
    def owner(self) -> Namespace | None:
        """None until the first write."""

    @abstractmethod
    def ensure_owner(self) -> Namespace: ...

    def readable_namespaces(self) -> builtins.list[Namespace]:
        """The owners whose memories a search covers."""
        return [owner] if (owner := self.owner()) else []

    def add(
        self, content: str | Value, *, namespace: str = DEFAULT_FOLDER, pinned: bool = False
    ) -> Memory:
        """Save text or a JSON object. Adding it a second time returns the first."""
        value, folder = clean_value(content), clean_folder(namespace)
        with self.store.changing():
            memory = replace(self.draft(value, folder), pinned=pinned)
            for twin in self.alike([memory.text]):
                if (twin.status, twin.namespace, twin.value) == ("live", memory.namespace, value):
                    return self.pin(twin.id) if pinned else twin
            self.save([memory])
        return memory

    def list(
        self,
        namespace: str = "",
        *,
        status: Status = "live",
        limit: int | None = None,
        offset: int = 0,
    ) -> builtins.list[Memory]:
        """Last changed first. All of them, unless `limit` says otherwise."""
        if (owner := self.owner()) is None:
            return []
        prefix = (*owner, *clean_folder(namespace)) if namespace else owner
        found = self._history.page(owner, status, prefix, limit, offset)
        return self.store.held(found) if status == "live" else found

    def namespaces(self, status: Status = "live") -> dict[str, int]:
        """How many memories each namespace holds directly."""
        owner = self.owner()
        counts = self._history.counts(owner, status) if owner else {}
        return {"/".join(name[len(owner or ()) :]): count for name, count in counts.items()}

    def search(
        self, query: str, limit: int = 5, *, namespace: str = "", wait: bool = True
    ) -> builtins.list[Memory]:
        """Best first, and only what bears on the query. `wait` lets indexing finish first."""
        if limit < 1:
            raise InputError("A search needs a limit of at least 1.")
        owners = self.readable_namespaces()
        for owner in owners if wait else ():
            self.store.search_index.index_now(owner)
        if namespace:
            owners = [(*owner, *clean_folder(namespace)) for owner in owners[:1]]
        return self.store.held(self.store.search_index.rank(owners, query, limit))

    def get(self, key: str) -> Memory:
        """The newest version, even of a deleted memory."""
        return self._get_all([key])[0]

    def is_newest(self, version: Memory) -> bool:
        newest = self._history.newest(version.owner, "id", [version.id])
        return any(memory.version == version.version and memory.value for memory in newest)

    def history(self, key: str) -> builtins.list[Memory]:
        """Oldest first."""
        memory = self.get(key)
        return self._history.versions(memory.owner, memory.id)

    def edit(
        self,
        key: str,
        content: str | Value | None = None,
        *,
        namespace: str | None = None,
        version: int | None = None,
    ) -> Memory:
        """Change or move a memory. With `version`, it is refused if someone changed it since."""
        with self.store.changing():
            old = self.get(key)
            if old.status != "live" or version not in (None, old.version):
                now = f"It now reads: {old.text}" if old.status == "live" else "It was deleted."
                raise ConflictError(f"This memory was changed elsewhere. {now}")
            value = old.value if content is None else clean_value(content)
            place = old.namespace if namespace is None else (*old.owner, *clean_folder(namespace))
            if (value, place) == (old.value, old.namespace):
                return old
            action: Action = "moved" if value == old.value else "edited"
            return self.save([old.then(action, value=value, namespace=place)])[0]

    def pin(self, key: str, pinned: bool = True) -> Memory:
        with self.store.changing():
            old = self.get(key)
            if old.status != "live":
                raise NotFoundError("This memory has been deleted.")
            if old.pinned == pinned:
                return old
            return self.save([old.then("pinned" if pinned else "unpinned", pinned=pinned)])[0]

    def delete(self, *keys: str, source: Source = BY_HAND) -> Sequence[Memory]:
        """Takes them out of every later prompt. The versions stay, for undo."""
        with self.store.changing():
            doomed = [memory for memory in self._get_all(keys) if memory.status != "deleted"]
            return self.save([memory.then("deleted", source) for memory in doomed])

    def erase(self, *keys: str) -> None:
        """Delete, and blank every version. This cannot be undone."""
        if self._get_all(keys):
            with self.store.vacuum.erasing(), self.store.changing():
                self.delete(*keys)
                self._history.blank(self._get_all(keys))

    def undo(self, *keys: str) -> None:
        """Take back the last change to each of these memories."""
        with self.store.changing():
            steps = [(memory, undoing(self._history, memory)) for memory in self._get_all(keys)]
            if steps and not self._restore(steps):
                raise ConflictError("That has been saved again since, so nothing was restored.")

    def undo_change(self, *versions: Memory) -> None:
        """Take back exactly these versions. A second call does nothing more."""
        seen = {memory.id: memory for memory in versions}
        with self.store.changing():
            newest = self._get_all(seen)
            for memory in (m for m in newest if m.version != seen[m.id].version):
                if not is_undone(self._history, seen[memory.id], memory):
                    raise ConflictError("That memory has changed since, so nothing was undone.")
            self.undo(*(m.id for m in newest if m.version == seen[m.id].version))

    def take_back(self, versions: Sequence[Memory]) -> None:
        """Undo these versions, several of one memory at once. A later change by others stays."""
        numbers: dict[str, set[int]] = {}
        for version in versions:
            numbers.setdefault(version.id, set()).add(version.version)
        with self.store.changing():
            newest = [m for m in self._get_all(numbers) if m.version in numbers[m.id]]
            self._restore([(m, undoing(self._history, m, numbers[m.id])) for m in newest])

    def clock(self) -> int:
        """Changes whenever one of these memories does."""
        return self._history.clock(owner) if (owner := self.owner()) else 0

    def alike(self, texts: Iterable[str]) -> builtins.list[Memory]:
        """Memories with the very words of one of these texts, deleted ones included."""
        owner = self.owner()
        return self._history.newest(owner, "gist", {*map(fingerprint, texts)}) if owner else []

    def draft(
        self, value: Value, folder: Namespace, source: Source = BY_HAND, said_at: float = 0
    ) -> Memory:
        key, now, place = new_id(), time.time(), (*self.ensure_owner(), *folder)
        return Memory(key, place, key, value, source, Origin.of(source, said_at or now), now, now)

    def save(self, versions: Sequence[Memory]) -> Sequence[Memory]:
        if not versions:
            return versions
        owner = self.ensure_owner()
        if any(memory.owner != owner for memory in versions):
            raise InputError("That memory belongs to someone else, or to a user who was erased.")
        live = [memory for memory in versions if memory.status == "live"]
        if pinned := {memory.id: memory for memory in live if memory.pinned}:
            pinned = {memory.id: memory for memory in self._pinned_in(owner)} | pinned
            if sum(len(memory.text) for memory in pinned.values()) > MAX_PINNED_LENGTH:
                raise InputError(
                    f"Pinned memories go into every prompt, so together they can have "
                    f"{MAX_PINNED_LENGTH:,} characters. Unpin or shorten one first."
                )
        # Keys are random unless code chose them with `store.put`, so only those can collide.
        for memory in (memory for memory in live if memory.key != memory.id):
            for other in self._history.newest(owner, "key", [memory.key]):
                is_there = other.status == "live" and other.namespace == memory.namespace
                if is_there and other.id != memory.id:
                    raise ConflictError(f"{memory.folder} already has the key {memory.key}.")
        self.store.save(versions)
        return versions

    def _pinned_in(self, owner: Namespace) -> builtins.list[Memory]:
        index = self.store.search_index.index(owner)
        with index.lock:
            return [*index.pinned.values()]

    def _restore(self, steps: Sequence[tuple[Memory, Memory]]) -> Sequence[Memory]:
        return self.save(without_twins(steps, self.alike(undone.text for _, undone in steps)))

    def _get_all(self, keys: Collection[str]) -> builtins.list[Memory]:
        owner = self.owner()
        found = {m.id: m for m in self._history.newest(owner, "id", keys)} if owner else {}
        for key in {*keys} - found.keys():
            named = self._history.newest(owner, "key", [key]) if owner else []
            named = [memory for memory in named if memory.status == "live"] or named[-1:]
            if not named:
                raise NotFoundError(f"There is no memory with the key {key}.")
            if len(named) > 1:
                raise InputError(f"Several namespaces have the key {key}. Use the memory's id.")
            found[named[0].id] = named[0]
        return [*found.values()]
