"""Another LangGraph app's database, read without its code. Nothing here can write to it."""

import json
import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer

from ..errors import StorageError
from ..messages.values import plain_value
from ..settings import POSTGRES
from ..text.keywords import straighten
from ..text.preview import preview
from ..text.validation import clean_text
from ..threads.langgraph_internals import serializer
from ..threads.read_state import UNREADABLE
from .connections import Connection, PostgresConnection, SqliteConnection
from .history import History

MAX_FOUND = 500
WHOLE_STATES = "checkpoints (whole states)"
# It warns of each class that it does not load, which here is every class.
logging.getLogger("langgraph.checkpoint.serde.jsonplus").addFilter(
    lambda record: not str(record.msg).startswith("Blocked deserialization")
)


class DataOnly(JsonPlusSerializer):
    """Makes only LangGraph's own safe types. Any other object becomes its fields."""

    def __init__(self, is_allowed: Callable[..., bool] | None = None) -> None:
        """With `is_allowed` it is for a copy, which gets those classes and must be whole."""
        super().__init__(allowed_msgpack_modules=None)
        self._load = serializer(is_allowed or (lambda *_: False)).loads_typed
        self._is_for_a_copy = is_allowed is not None

    def loads_typed(self, data: tuple[str, bytes]) -> Any:
        if data[0] == "json":  # LangGraph would look up the classes that this names
            return json.loads(data[1], object_hook=_without_class)
        if data[0] in ("null", "bytes", "bytearray", "msgpack"):
            return self._load(data)
        if data[0] == "pickle" and not self._is_for_a_copy:
            return {"not shown": "it is pickled"}
        raise ValueError(f"it is stored as {data[0]}, which needs the app's code or key")


def _without_class(value: dict[str, Any]) -> Any:
    if "lc" not in value or value.get("type") != "constructor":
        return value
    arguments = value.get("args") or []
    return value.get("kwargs") or (arguments[0] if len(arguments) == 1 else arguments)


class ThreadRow(NamedTuple):
    id: str
    newest: str  # its last checkpoint
    checkpoints: int


class Found(NamedTuple):
    thread: str | None  # None for an item of the store
    checkpoint: str | None
    where: str
    excerpt: str


class StoredItem(NamedTuple):
    namespace: tuple[str, ...]
    key: str
    value: Any
    updated_at: str


class Database:
    def __init__(self, target: str | Path) -> None:
        """A SQLite file, or a postgresql:// address."""
        kind = PostgresConnection if str(target).startswith(POSTGRES) else SqliteConnection
        self._connection: Connection = kind(str(target))
        self.location, self.version = self._connection.location, self._connection.version
        if not self._has("checkpoints") and not self._has("store"):
            raise StorageError(f"{self.location} has no LangGraph checkpoints and no store.")

    def threads(self) -> list[ThreadRow]:
        """Most recent first. It reads only the index."""
        query = """
            SELECT thread_id, max(checkpoint_id), count(*) FROM checkpoints
            WHERE checkpoint_ns = '' GROUP BY thread_id ORDER BY 2 DESC
        """
        return [ThreadRow(str(id_), *rest) for id_, *rest in self._rows(query, "checkpoints")]

    def checkpoints(self, thread: str, limit: int | None = None) -> list[tuple[str, str | None]]:
        """Of all branches, newest first: each id with its parent's."""
        query = """
            SELECT checkpoint_id, parent_checkpoint_id FROM checkpoints
            WHERE thread_id = ? AND checkpoint_ns = '' ORDER BY checkpoint_id DESC LIMIT ?
        """
        return self._rows(query, "checkpoints", thread, limit or 2**31 - 1)

    def history(self, thread: str, serde: Any = None) -> History:
        def namespaces(thread: str) -> list[str]:
            query = "SELECT DISTINCT checkpoint_ns FROM checkpoints WHERE thread_id = ?"
            return [name for (name,) in self._rows(query, "checkpoints", thread)]

        return History(_Saver(self._connection, serde or DataOnly()), thread, namespaces)

    def store_namespaces(self) -> dict[tuple[str, ...], int]:
        rows = self._rows("SELECT prefix, count(*) FROM store GROUP BY prefix", "store")
        return {tuple(prefix.split(".")): count for prefix, count in sorted(rows)}

    def store_items(
        self, prefix: tuple[str, ...] = (), limit: int | None = None, offset: int = 0
    ) -> list[StoredItem]:
        """Last written first."""
        start = ".".join((*prefix, ""))
        query = """
            SELECT prefix, key, value, updated_at FROM store WHERE substr(prefix || '.', 1, ?) = ?
            ORDER BY updated_at DESC, prefix, key LIMIT ? OFFSET ?
        """
        rows = self._rows(query, "store", len(start), start, limit or 2**31 - 1, offset)
        return [
            StoredItem(tuple(name.split(".")), key, _json(value), str(at)[:19])
            for name, key, value, at in rows
        ]

    def sizes(self) -> tuple[Counter[str], Counter[str]]:
        """Bytes by thread, and by channel."""
        sizes = self._connection.sizes
        query = f"SELECT thread_id, channel, sum(size) FROM ({sizes}) AS sizes GROUP BY 1, 2"
        threads, channels = Counter[str](), Counter[str]()
        for thread, channel, size in self._rows(query, "checkpoints"):
            threads[str(thread)] += int(size or 0)
            channels[channel or WHOLE_STATES] += int(size or 0)
        return threads, channels

    def find(self, phrase: str) -> list[Found]:
        """In all that any node wrote, in each thread's newest state, and in the store."""
        wanted, found = straighten(clean_text(phrase, "A phrase", 500)).casefold(), []
        for item in self.store_items():
            if excerpt := _excerpt([item.key, item.value], wanted):
                found.append(Found(None, None, f"{'/'.join(item.namespace)} · {item.key}", excerpt))
        if not self._has("checkpoints"):
            return found[:MAX_FOUND]
        scan = self._connection.read(lambda db: [*islice(self._scan(db, wanted), MAX_FOUND)])
        return found[:MAX_FOUND] + scan

    def _scan(self, db: Any, wanted: str) -> Iterator[Found]:
        serde, seen = DataOnly(), set[tuple[str, str]]()
        word = max(re.split(r"[\s'\"]", wanted), key=len)
        queries = {
            self._connection.newest: "in the newest state",
            self._connection.writes: "written",
        }
        child = self._connection.sql("""
            SELECT checkpoint_id FROM checkpoints WHERE thread_id = ? AND checkpoint_ns = ''
            AND checkpoint_id > ? AND parent_checkpoint_id = ? ORDER BY checkpoint_id LIMIT 1
        """)
        for query, how in queries.items():
            for thread, subgraph, at, channel, kind, blob in db.execute(query):
                # Looking at the bytes first spares reading nearly all of them.
                if blob is None or (kind == "msgpack" and word not in _text(blob)):
                    continue
                with suppress(*UNREADABLE):
                    value = serde.loads_typed((kind, blob))
                    fields = {channel: value} if channel else value["channel_values"]
                    for name, each in fields.items():
                        excerpt, where = _excerpt(plain_value(each), wanted), f"{name}, {how}"
                        if excerpt and (thread, where + excerpt) not in seen:
                            seen.add((thread, where + excerpt))
                            step = None if subgraph else at
                            if step and how == "written":  # it is in the state from the next one on
                                [step] = db.execute(child, [thread, at, at]).fetchone() or [at]
                            yield Found(str(thread), step, where, excerpt)

    def _has(self, table: str) -> bool:
        query = self._connection.tables
        return (table,) in self._connection.read(lambda db: db.execute(query).fetchall())

    def _rows(self, query: str, table: str, *values: Any) -> list[Any]:
        if not self._has(table):  # an app may use only the checkpointer, or only the store
            return []
        sql = self._connection.sql(query)
        return self._connection.read(lambda db: [*db.execute(sql, values)])


class _Saver(BaseCheckpointSaver[Any]):
    """LangGraph's own checkpointer for this database, with only its methods that read."""

    def __init__(self, connection: Connection, serde: Any) -> None:
        super().__init__(serde=serde)
        self._connection = connection

    def _read(self, work: Callable[[Any], Any]) -> Any:
        return self._connection.read(lambda db: work(self._connection.saver(db, self.serde)))

    def get_tuple(self, config: RunnableConfig) -> Any:
        return self._read(lambda saver: saver.get_tuple(config))

    def list(self, config: RunnableConfig | None, **options: Any) -> Any:
        return self._read(lambda saver: [*saver.list(config, **options)])

    def get_delta_channel_history(self, **options: Any) -> Any:
        return self._read(lambda saver: saver.get_delta_channel_history(**options))


def _json(value: Any) -> Any:
    with suppress(ValueError, TypeError):
        return json.loads(value)
    return plain_value(value)


def _text(blob: bytes) -> str:
    return unicodedata.normalize("NFC", blob.decode(errors="ignore")).casefold()


def _excerpt(value: Any, wanted: str) -> str:
    """Around the phrase, in the first text that has it. Empty if none does."""
    if isinstance(value, dict):
        is_message = "content" in value and value.get("type") in ("human", "ai", "tool", "system")
        value = [value["content"], value.get("tool_calls")] if is_message else [*value.values()]
    if isinstance(value, list):
        return next(filter(None, (_excerpt(inner, wanted) for inner in value)), "")
    line = straighten("" if value is None else str(value))
    if (start := line.casefold().find(wanted)) < 0:
        return ""
    return ("…" if start > 30 else "") + preview(line[max(start - 30, 0) :], 80 + len(wanted))
