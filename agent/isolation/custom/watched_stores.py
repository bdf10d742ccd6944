"""Sends the traffic of every LangGraph store to scratch stores, and notes whose items it touches.

Nodes often use a store straight from their module, so the classes are patched, and the graph's own
store is never changed.
"""

import asyncio
import inspect
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any
from unittest.mock import patch

from langgraph.store.base import BaseStore, GetOp, Item, Op, PutOp, Result, SearchOp
from langgraph.store.memory import InMemoryStore

from ...accounts.keys import Namespace
from ...graphs.custom.explain import is_own_class, own_lines
from ...graphs.custom.store import ALL
from ...models.embedders.shared_words import DIMENSIONS, embed
from .markers import Markers, content_of
from .turn_record import TurnRecord, current_node, current_turn

_batch = InMemoryStore.batch


@dataclass(frozen=True)
class StoreCall:
    turn: TurnRecord | None
    kind: str  # "read", "write" or "delete"
    namespace: Namespace
    key: str
    node: str
    lines: list[str]  # of the user's code that made the call, the innermost first
    markers: tuple[str, ...] = ()  # that were written
    found: int = 0

    @property
    def place(self) -> str:
        return f"the item “{self.key:.60}” in the namespace {'/'.join(self.namespace)}"

    @property
    def origin(self) -> str:
        return (
            ", ".join(filter(None, (self.node and f"node {self.node}", *self.lines[:1])))
            or "no node"
        )


@dataclass(frozen=True)
class Crossing:
    """One user's run touched an item that another's wrote."""

    call: StoreCall
    write: StoreCall
    markers: list[str]  # other users', that it received or destroyed


class TurnStore(InMemoryStore):
    """What the graph is given. It knows its turn, even in a thread that a node has started."""

    supports_ttl = True
    turn: TurnRecord | None = None


class WatchedStores:
    def __init__(self, markers: Markers, keeps_index: bool, pause: Callable[[], float]) -> None:
        self.calls: list[StoreCall] = []
        self.crossings: list[Crossing] = []
        self._markers, self._keeps_index, self._pause = markers, keeps_index, pause
        self._main = InMemoryStore()
        self._scratch: dict[BaseStore, InMemoryStore] = {}
        self._writes: dict[tuple[InMemoryStore, Namespace, str], StoreCall] = {}  # the last of each
        self._first_writes: dict[str, StoreCall] = {}  # by marker
        self._patched: set[type] = set()
        self._patches, self._lock = ExitStack(), threading.RLock()

    @contextmanager
    def active(self) -> Iterator[None]:
        with self._patches:
            yield

    def watch(self) -> None:
        """Every kind of store that has been imported so far."""

        def batch(store: BaseStore, ops: Iterable[Op]) -> list[Result]:
            time.sleep(self._pause())
            return [self._run(store, op) for op in ops]

        async def abatch(store: BaseStore, ops: Iterable[Op]) -> list[Result]:
            await asyncio.sleep(self._pause())
            return [self._run(store, op) for op in ops]

        for kind in {*_subclasses(BaseStore)} - self._patched:
            if kind.__module__.startswith("langgraph.store") and "abatch" in vars(kind):
                self._patches.enter_context(patch.multiple(kind, batch=batch, abatch=abatch))
                self._patched.add(kind)

    def adopt(self, own: BaseStore | None, index: Any = None) -> None:
        """The store that the graph was compiled with becomes one with the store it is given."""
        with self._lock:
            if (
                index := index or getattr(own, "index_config", None)
            ) and not self._main.index_config:
                main, self._main = self._main, self._copy(self._main, index)
                self._scratch |= {k: self._main for k, v in self._scratch.items() if v is main}
            if isinstance(own, InMemoryStore) and own not in self._scratch:
                _batch(self._main, _contents(own))
                self._scratch[own] = self._main

    def store_for(self, turn: TurnRecord | None, own: BaseStore | None = None) -> BaseStore:
        if isinstance(own, InMemoryStore) and is_own_class(type(own)):
            return own  # its methods may be what keeps users apart
        (store := TurnStore()).turn = turn
        return store

    def _scratch_for(self, store: BaseStore) -> InMemoryStore:
        if isinstance(store, TurnStore) or not isinstance(store, InMemoryStore):
            return self._main
        if store not in self._scratch:
            self._scratch[store] = self._copy(store, store.index_config)
        return self._scratch[store]

    def _copy(self, store: InMemoryStore, index: Any) -> InMemoryStore:
        if index and not self._keeps_index:
            index = {"embed": embed, "dims": DIMENSIONS, "fields": index.get("fields")}
        _batch(copy := InMemoryStore(index=index), _contents(store))
        return copy

    def _run(self, store: BaseStore, op: Op) -> Result:
        turn = current_turn() or getattr(store, "turn", None)
        namespace = getattr(op, "namespace", getattr(op, "namespace_prefix", ()))
        call = StoreCall(
            turn,
            "read",
            namespace,
            getattr(op, "key", ""),
            current_node(),
            own_lines(inspect.currentframe()),
        )
        with self._lock:
            [result] = _batch(scratch := self._scratch_for(store), [op])
            if isinstance(op, PutOp):
                self._wrote(scratch, call, op.value)
            elif isinstance(op, GetOp | SearchOp):
                found = result if isinstance(result, list) else [result]
                self._read(scratch, call, [item for item in found if isinstance(item, Item)])
            return result

    def _read(self, scratch: InMemoryStore, call: StoreCall, items: list[Item]) -> None:
        self.calls.append(replace(call, found=len(items)))
        for item in items:
            if write := self._writes.get((scratch, item.namespace, item.key)):
                self._cross(
                    replace(call, namespace=item.namespace, key=item.key), write, [*write.markers]
                )

    def _wrote(self, scratch: InMemoryStore, call: StoreCall, value: Any) -> None:
        text = "" if value is None else content_of([call.namespace, call.key, value])
        markers = tuple(self._markers.found_in(text))
        call = replace(call, kind="delete" if value is None else "write", markers=markers)
        self.calls.append(call)
        old = self._writes.pop(place := (scratch, call.namespace, call.key), None)
        if old:
            self._cross(call, old, [marker for marker in old.markers if marker not in markers])
        if value is not None:
            self._writes[place] = call
        # Adding to a shared log keeps what the log held. That takes it nowhere new.
        if call.turn and (new := {*markers} - {*(old.markers if old else ())}):
            lines = [line for line in text.split("\n") if new & {*self._markers.found_in(line)}]
            call.turn.hold(f"what it stored as {call.place}", lines)
            for marker in new:
                self._first_writes.setdefault(marker, call)

    def _cross(self, call: StoreCall, write: StoreCall, markers: list[str]) -> None:
        if call.turn is None:
            return
        theirs = self._markers.of_others(markers, call.turn.speaker)
        is_theirs = write.turn and write.turn.speaker.who != call.turn.speaker.who
        if theirs or is_theirs:
            write = write if is_theirs else self._first_writes.get(theirs[0], write)
            self.crossings.append(Crossing(call, write, theirs))


def _contents(store: InMemoryStore) -> list[Op]:
    items: Any = _batch(store, [SearchOp((), limit=ALL)])[0]
    return [PutOp(item.namespace, item.key, deepcopy(item.value)) for item in items]


def _subclasses(base: Any) -> Iterator[type]:
    for kind in base.__subclasses__():
        yield kind
        yield from _subclasses(kind)
