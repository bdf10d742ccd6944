"""Records each model call and use of the store that a run makes, for the inspector."""

import json
import logging
import re
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage
from langchain_core.outputs import LLMResult
from langchain_core.runnables import RunnableConfig, ensure_config
from sqlalchemy import insert, select
from sqlalchemy.exc import IntegrityError

from ...background.stop_signal import StopSignal
from ...messages.values import plain_value
from ...storage.catalogue import Catalogue
from ...storage.schema import call_parts, calls
from ...threads.catalogue.threads import ThreadRecord

_SECRET = re.compile(r"(?i)api_?key|secret|password|authorization|headers|(?<!max)_token$")
BATCH = 500
STOPPED = "Stopped."
# LangChain logs each error that a callback raises, and ours raises one on purpose to stop a model.
logging.getLogger("langchain_core.callbacks.manager").addFilter(
    lambda record: "StoppedError" not in record.getMessage()
)


@dataclass
class Call:
    node: str  # in a subgraph, such as `research › search`
    kind: str  # "model", or what it did in the store: get, search, list, put or delete
    checkpoint: str  # the one that its node started from
    request: Any = None  # a model's messages, or a store's arguments
    options: Any = None  # a model's, with its tools
    result: Any = None
    error: str | None = None
    seconds: float = 0


class Recording(BaseCallbackHandler):
    """Of one run. As a callback it hears every LangChain model, in subgraphs too."""

    run_inline = raise_error = True

    def __init__(self, record: ThreadRecord, stop: StopSignal) -> None:
        self.record, self._stop = record, stop
        self.calls: list[Call] = []
        self._open: dict[UUID, tuple[Call, float, list[str]]] = {}

    def add(self, kind: str, config: RunnableConfig, request: Any, **more: Any) -> Call:
        path = str(config.get("metadata", {}).get("langgraph_checkpoint_ns", ""))
        start = config.get("configurable", {}).get("checkpoint_map", {}).get("", "")
        self.calls.append(call := Call(node_path(path.split("|")), kind, start, request, **more))
        return call

    def on_chat_model_start(
        self, serialized: Any, messages: list[list[BaseMessage]], *, run_id: UUID, **about: Any
    ) -> None:
        self._stop.check()
        options = about.get("invocation_params") or {}
        options = {"model": (about.get("metadata") or {}).get("ls_model_name")} | {
            name: value for name, value in options.items() if not _SECRET.search(name)
        }
        options = {name: value for name, value in options.items() if value is not None}
        call = self.add("model", ensure_config(), [*messages[0]], options=options)
        self._open[run_id] = call, time.perf_counter(), []

    def on_llm_start(self, serialized: Any, prompts: list[str], **about: Any) -> None:
        self.on_chat_model_start(serialized, [[*map(HumanMessage, prompts)]], **about)

    def on_llm_new_token(self, token: Any, *, run_id: UUID, chunk: Any = None, **_: Any) -> None:
        # Python cannot cancel a plain function. Raising here ends its wait for the model.
        self._stop.check()
        if run_id in self._open:
            self._open[run_id][2].append(chunk.text if chunk else str(token))

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **_: Any) -> None:
        first = response.generations[0][0]
        self._end(run_id, getattr(first, "message", None) or AIMessage(first.text), None)

    def on_llm_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        is_stop = self._stop.is_set()
        self._end(run_id, None, STOPPED if is_stop else f"{type(error).__name__}: {error!s:.600}")

    def finish(self) -> None:
        for run_id in [*self._open]:
            self._end(run_id, None, STOPPED)

    def _end(self, run_id: UUID, reply: BaseMessage | None, error: str | None) -> None:
        if opened := self._open.pop(run_id, None):
            call, started, words = opened
            call.result, call.error = reply or AIMessage("".join(words)), error
            call.seconds = round(time.perf_counter() - started, 3)


current_recording: ContextVar[Recording | None] = ContextVar("recording", default=None)


def node_path(namespace: Sequence[str]) -> str:
    """From `research:ID`, `search:ID` to `research › search`."""
    return " › ".join(part.partition(":")[0] for part in namespace if not part.isdigit())


def save_calls(catalogue: Catalogue, record: ThreadRecord, made: Sequence[Call]) -> None:
    """A prompt repeats the one before it, so each message is stored once and named by its hash."""
    parts: dict[str, Any] = {}

    def by_hash(value: Any) -> str:
        hash_ = sha256(json.dumps(plain := plain_value(value)).encode()).hexdigest()[:12]
        parts[hash_] = plain
        return hash_

    rows = []
    for call in made:
        if call.kind == "model":
            hashes = [*map(by_hash, call.request)]
            call = replace(call, request=hashes, options=by_hash(call.options))
        content = plain_value(call)
        rows.append({"thread": record.id, "checkpoint": call.checkpoint, "content": content})
    with suppress(IntegrityError), catalogue.begin() as db:  # the thread may have been deleted
        db.execute(insert(calls), rows)
        known = db.scalars(select(call_parts.c.hash).filter_by(thread=record.id))
        new = [{"hash": hash_, "content": parts[hash_]} for hash_ in parts.keys() - set(known)]
        if new:
            db.execute(insert(call_parts).values(thread=record.id), new)


def calls_from(catalogue: Catalogue, record: ThreadRecord, starts: Collection[str]) -> list[Call]:
    """Of the nodes that started from these checkpoints, in order. Messages come as plain JSON."""
    query = select(calls.c.content).filter_by(thread=record.id)
    query = query.where(calls.c.checkpoint.in_(starts))
    found = [Call(**content) for content in catalogue.scalars(query.order_by(calls.c.id))]
    models = [call for call in found if call.kind == "model"]
    hashes = [*{h for call in models for h in (*call.request, call.options)}]
    parts: dict[str, Any] = {}
    for start in range(0, len(hashes), BATCH):
        wanted = select(call_parts).where(call_parts.c.hash.in_(hashes[start : start + BATCH]))
        parts |= {r.hash: r.content for r in catalogue.rows(wanted.filter_by(thread=record.id))}
    for call in models:
        call.request, call.options = [parts[hash_] for hash_ in call.request], parts[call.options]
    return found
