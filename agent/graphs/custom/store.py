"""The store that a graph of your own is given: LangGraph's, with a history and an index.

A write goes to the history first, and to LangGraph's store second. After a crash between the two,
the next start repeats the last write.
"""

import asyncio
import inspect
import math
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import Context, copy_context
from copy import copy
from functools import cache
from hashlib import sha256
from typing import Any, cast

import numpy as np
from langchain_core.runnables import ensure_config
from langgraph.store.base import (
    BaseStore,
    GetOp,
    Item,
    ListNamespacesOp,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    ensure_embeddings,
    get_text_at_path,
)
from langgraph.store.memory import InMemoryStore

from ...accounts.keys import Namespace
from ...background.activity import note_store_use
from ...errors import InputError
from ...messages.values import plain_value
from ...models.embedders.base import Scores
from ...storage.backend import Backend
from ...storage.error_messages import translate_errors
from ...text.validation import clean_text
from .calls import Call, Recording, current_recording
from .store_history import StoreHistory, StoreItem

ALL = 2**31
STAMP = 8  # bytes


class GraphStore(BaseStore):
    supports_ttl = True  # as in `langgraph dev`, a ttl is accepted and nothing expires

    def __init__(self, backend: Backend) -> None:
        self.history = StoreHistory(backend.catalogue)
        self.index_config: Any = None
        self.context: Context | None = None
        self._inner = backend.store
        self._locks = threading.RLock(), backend.lock("store")
        with self._locked():
            if last := self.history.last():
                self._inner.batch([PutOp(last.namespace, last.key, last.value)])

    def for_this_run(self) -> "GraphStore":
        """It knows whose run is calling, even from a thread that a node has started."""
        (bound := copy(self)).context = copy_context()
        return bound

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        context = self.context if self.context and not current_recording.get() else copy_context()
        return [context.copy().run(self._run, op) for op in ops]

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, ops)

    def edit(
        self,
        namespace: Namespace,
        key: str,
        value: Any,
        profile: int,
        *,
        only_own: bool = False,
        is_new: bool = False,
    ) -> None:
        """By hand. None deletes. An item that a user's run wrote stays that user's."""
        if not namespace or any(not label or "." in label for label in namespace):
            raise InputError("A namespace is names joined by /, with no dots.")
        clean_text("/".join((*namespace, key)), "A namespace with its key", 1000)
        with self._locked():
            versions = self.history.versions(namespace, key)
            old = versions[0] if versions and versions[0].value is not None else None
            if only_own and self._owners(namespace, old) != {profile}:
                raise InputError("You can write only where your own chats have written.")
            if old and is_new:
                raise InputError("That namespace has an item with this key already.")
            op = PutOp(namespace, key, value)
            self._write(op, self._embed_item(op), profile=old.profile if old else profile)

    def _owners(self, namespace: Namespace, old: StoreItem | None) -> set[int | None]:
        items = [old] if old else self.history.items(namespace)
        return {item.profile for item in items if item.namespace == namespace}

    def erase(self, profile: int) -> None:
        """Removes all that one user wrote. Where that replaced another's value, theirs returns."""
        with self._locked():
            for item in self.history.items(profile=profile):
                versions = self.history.versions(item.namespace, item.key, without=profile)
                old = next(iter(versions), None)
                names = ("profile", "thread_id", "node")
                author = {name: getattr(old, name) for name in names if old} or {"profile": profile}
                self._write(
                    PutOp(item.namespace, item.key, old.value if old else None), None, **author
                )
            self.history.remove_all_by(profile)

    def seed(self, own: InMemoryStore) -> None:
        """Takes the items that the graph's file put into a store of its own, once."""
        for item in own.search((), limit=ALL):
            if not self.history.versions(item.namespace, item.key):
                self._write(PutOp(item.namespace, item.key, item.value), None)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with self._locks[0], translate_errors(), self._locks[1]:
            yield

    def _run(self, op: Op) -> Result:
        recording, config = current_recording.get(), ensure_config()
        result: Any = None
        if isinstance(op, PutOp):
            call = _record(recording, "delete" if op.value is None else "put", config, op, op.key)
            record = recording.record if recording else None
            author = {"profile": record.profile, "thread_id": record.thread_id} if record else {}
            self._write(op, self._embed_item(op), node=call and call.node, **author)
            return None
        with translate_errors():
            if isinstance(op, SearchOp) and op.query and self.index_config:
                result = self._search(op, op.query)
            else:
                result = self._inner.batch([op])[0]
        if isinstance(op, GetOp):
            _record(recording, "get", config, op, op.key if result else f"{op.key}: none", result)
        else:
            kind = "list" if isinstance(op, ListNamespacesOp) else "search"
            _record(recording, kind, config, op, f"{len(result)} found", result)
        return cast(Result, result)

    def _write(self, op: PutOp, vectors: bytes | None, **author: Any) -> None:
        value = None if op.value is None else plain_value(op.value)
        with self._locked():
            if value is not None or self._inner.get(op.namespace, op.key):
                self.history.append(op.namespace, op.key, value=value, vectors=vectors, **author)
                self._inner.batch([PutOp(op.namespace, op.key, value)])

    def _search(self, op: SearchOp, query: str) -> list[SearchItem]:
        """As LangGraph's own index ranks: by the cosine of an item's closest field."""
        items = self._inner.search(op.namespace_prefix, filter=op.filter, limit=ALL)
        if not items:
            return []
        [wanted] = self._embed([query], is_query=True)
        stored = self.history.vectors(op.namespace_prefix)
        for item in items:
            data = stored.get((item.namespace, item.key))
            if data is None or (data and not data.startswith(self._stamp())):
                data = self._embed_item(PutOp(item.namespace, item.key, item.value)) or b""
                self.history.set_vectors(item.namespace, item.key, data)
            if data:
                vectors = np.frombuffer(data, "<f4", offset=STAMP).reshape(-1, len(wanted))
                item.score = float((vectors @ wanted).max())
        items.sort(key=lambda item: math.inf if item.score is None else -item.score)
        return items[op.offset : op.offset + op.limit]

    def _embed_item(self, op: PutOp) -> bytes | None:
        """Empty if it has nothing to index. None if there is no index yet."""
        if op.index is False or op.value is None or not self.index_config:
            return b"" if op.index is False else None
        paths, value = op.index or self.index_config.get("fields") or ["$"], plain_value(op.value)
        texts = [text for path in paths for text in get_text_at_path(value, path)]
        return self._stamp() + self._embed(texts).tobytes() if texts else b""

    def _stamp(self) -> bytes:
        """Tells one embedder's vectors from another's."""
        embed, index = self.index_config["embed"], self.index_config
        name = embed if isinstance(embed, str) else getattr(embed, "__name__", type(embed).__name__)
        about = name, getattr(embed, "model", ""), index.get("dims"), index.get("fields")
        return sha256(ascii(about).encode()).digest()[:STAMP]

    def _embed(self, texts: list[str], is_query: bool = False) -> Scores:
        embed = self.index_config["embed"]
        if inspect.iscoroutinefunction(embed):
            with ThreadPoolExecutor(1) as pool:  # this thread may be running an event loop
                found = pool.submit(asyncio.run, embed(texts)).result()
        else:
            model = _embeddings(embed) if isinstance(embed, str) else ensure_embeddings(embed)
            found = [model.embed_query(texts[0])] if is_query else model.embed_documents(texts)
        vectors = np.array(found, "<f4")
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        return np.asarray(vectors / np.maximum(lengths, 1e-30), "<f4")


_embeddings = cache(ensure_embeddings)


def _record(
    recording: Recording | None, kind: str, config: Any, op: Any, detail: str, result: Any = None
) -> Call | None:
    note_store_use(kind, getattr(op, "namespace", getattr(op, "namespace_prefix", ())), detail)
    if recording is None:
        return None
    request = {name: value for name, value in op._asdict().items() if value and "ttl" not in name}
    found = result if isinstance(result, list) else [result] if result else []
    items = [each.dict() if isinstance(each, Item) else each for each in found]
    return recording.add(kind, config, plain_value(request), result=plain_value(items))
