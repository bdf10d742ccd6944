"""The uses of LangGraph's private interfaces. A test checks that each still behaves as needed."""

import sqlite3
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from functools import lru_cache
from typing import Any, cast
from unittest.mock import patch

from langchain_core.messages import BaseMessage
from langgraph._internal._runnable import RunnableCallable
from langgraph._internal._serde import collect_allowlist_from_schemas
from langgraph.channels import DeltaChannel
from langgraph.checkpoint.base import CheckpointTuple, DeltaChannelHistory, PendingWrite
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer, _create_msgpack_ext_hook
from langgraph.checkpoint.serde.types import _DeltaSnapshot
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.pregel import Pregel
from langgraph.pregel._algo import _xxhash_str
from langgraph.store.base import BaseStore

Compiled = Pregel[Any, Any, Any, Any]

AS_INPUT = "__input__"  # as `as_node`, it writes the checkpoint that holds a run's input
AS_COPY = "__copy__"  # and this one copies a checkpoint
PULL, PUSH = "__pregel_pull", "__pregel_push"
INTERRUPT, ERROR = "__interrupt__", "__error__"  # writes that stand for a pause, and a failure
SENDS, TRIGGER = "__pregel_tasks", "branch:to:"  # the channels that say what runs next


def task_id(saved: CheckpointTuple, node: str, *cause: str) -> str:
    """The id that LangGraph gives a task that starts from this checkpoint. `cause` is PULL and the
    channels that trigger the node, or PUSH and the position of its `Send`."""
    namespace = "|".join(filter(None, (saved.config["configurable"].get("checkpoint_ns"), node)))
    step, start = saved.metadata.get("step", -1) + 1, uuid.UUID(saved.checkpoint["id"]).bytes
    return _xxhash_str(start, namespace, str(step), node, *cause)


def serializer(is_allowed: Callable[[str, str], bool]) -> JsonPlusSerializer:
    """It makes objects only of LangGraph's safe types, and of the classes that `is_allowed` by
    module and name. Any other object is loaded as its plain fields."""

    class Allowed(set[tuple[str, ...]]):
        def __contains__(self, name: Any) -> bool:
            return is_allowed(*name)

    hook = _create_msgpack_ext_hook(Allowed())
    return JsonPlusSerializer(allowed_msgpack_modules=None, __unpack_ext_hook__=hook)


def reusing_messages(saver: Any) -> Any:
    """A copy of a checkpointer, for reading. Each checkpoint repeats the messages of the one
    before, and this one makes each message only once."""
    make = saver.serde._unpack_ext_hook
    remembered = lru_cache(maxsize=10_000)(make)

    def hook(code: int, data: bytes) -> Any:
        is_small_message = len(data) < 10_000 and data.startswith(b"langchain_core.messages.", 2)
        return (remembered if is_small_message else make)(code, data)

    saver = copy(saver)
    saver.serde = JsonPlusSerializer(allowed_msgpack_modules=None, __unpack_ext_hook__=hook)
    return saver


def declared_classes(graph: Any) -> set[tuple[str, ...]]:
    """The module and name of each class in the type hints of its state, and of its subgraphs'."""
    nodes = getattr(getattr(graph, "builder", None), "nodes", {}).values()
    inputs = [node.input_schema for node in nodes]
    found = collect_allowlist_from_schemas(schemas=inputs, channels=graph.channels)
    return found.union(*(declared_classes(inner) for _, inner in graph.get_subgraphs()))


def server_runtime(store: BaseStore, context: Any) -> Any:
    """What `langgraph dev` gives a factory that asks for a ServerRuntime."""
    from langgraph_sdk.runtime import _ExecutionRuntime, _ReadRuntime

    if context is None:
        return _ReadRuntime(access_context="assistants.read", store=store)
    return _ExecutionRuntime(access_context="threads.create_run", store=store, context=context)


@contextmanager
def configs_changed(change: Callable[[dict[str, Any]], dict[str, Any]]) -> Iterator[None]:
    """Each node and router gets its `configurable` through `change`. LangGraph copies it for each
    task, so a subclass of dict that is passed to the graph would not arrive."""

    def changing(method: Any) -> Any:
        def call(self: Any, input: Any, config: Any = None, **more: Any) -> Any:
            if config and "configurable" in config:
                config["configurable"] = change(config["configurable"])
            return method(self, input, config, **more)

        return call

    methods = {name: changing(getattr(RunnableCallable, name)) for name in ("invoke", "ainvoke")}
    with patch.multiple(RunnableCallable, **methods):
        yield


def without_snapshot(value: Any) -> Any:
    """Now and then a DeltaChannel stores its whole value, in a wrapper."""
    return value.value if isinstance(value, _DeltaSnapshot) else value


def reading_saver(db: sqlite3.Connection, serde: Any) -> SqliteSaver:
    """One that skips its set-up, which would change the database."""
    saver: Any = SqliteSaver(db, serde=serde)
    saver.is_setup = True
    saver._has_task_path = any(c[1] == "task_path" for c in db.execute("PRAGMA table_info(writes)"))
    return cast(SqliteSaver, saver)


def with_known_parent(
    graph: Compiled, saver: Any, key: str, messages: Sequence[BaseMessage]
) -> Compiled:
    """A copy of the graph that takes `messages` for the parent's state. Otherwise LangGraph would
    rebuild that state from the ancestors, for each of an import's thousands of checkpoints."""

    def history(**_: Any) -> dict[str, DeltaChannelHistory]:
        return {key: {"seed": list(messages), "writes": []}}

    saver = copy(saver)
    saver.get_delta_channel_history = history
    graph = copy(graph)
    graph.checkpointer = saver
    return graph


def apply_writes(reducer: Any, messages: Any, writes: Sequence[PendingWrite]) -> list[BaseMessage]:
    """The messages after a checkpoint's writes. `messages` may be a stored snapshot, or None."""
    channel = DeltaChannel[list[BaseMessage]](reducer).from_checkpoint(messages)
    channel.replay_writes(writes)
    return list(channel.get())
