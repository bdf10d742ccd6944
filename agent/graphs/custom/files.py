"""A thread of a graph of your own as a file.

Any state can be saved only in LangGraph's own binary form. So the file is JSON around one
compressed string that holds every checkpoint.
"""

import base64
import io
import lzma
import time
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, ClassVar, Literal

from langgraph.checkpoint.base import CheckpointTuple
from langgraph.checkpoint.serde.base import SerializerProtocol
from pydantic import BaseModel, Field, TypeAdapter

from ...checkpoints.history import SavedCheckpoint
from ...errors import InputError
from ...text.read_file import MAX_BYTES
from ...thread_options import ThreadOptions
from ...threads.catalogue.checkpoint_row import config_for
from ...threads.catalogue.id_internals import time_of
from ...threads.files.schema import FileModel
from ...threads.langgraph_internals import Compiled, serializer
from ...threads.read_state import UNREADABLE
from .classes import classes_of
from .reader import own_metadata

KIND = "graph-thread"


class Labels(FileModel):
    id: str
    tags: list[str] = Field(default_factory=list)
    metadata: dict[str, Any] = Field(default_factory=dict)  # of the turn that ends here


class GraphThreadFile(FileModel):
    format: Literal["threadglass-graph-thread"]
    version: Literal[1]
    thread_id: str
    title: str = ""
    options: ThreadOptions = ThreadOptions()
    metadata: dict[str, Any] = Field(default_factory=dict)
    head: str | None
    checkpoints: list[Labels]
    data: str
    unreadable: ClassVar[list[str]] = []


class _Checkpoint(BaseModel, extra="allow"):
    v: int
    id: str
    ts: str
    channel_values: dict[str, Any]
    channel_versions: dict[str, str | int | float]
    versions_seen: dict[str, dict[str, str | int | float]]


class _Metadata(BaseModel):
    source: Literal["input", "loop", "update", "fork"]
    step: int = Field(ge=-2, lt=2**31)


_ENTRY = TypeAdapter(tuple[str, str | None, _Checkpoint, _Metadata, list[tuple[str, str, Any]]])


def pack(saved: Iterable[CheckpointTuple], serde: SerializerProtocol) -> str:
    # Each checkpoint repeats most of the one before, which a wide window takes out again.
    packer, data = lzma.LZMACompressor(preset=2), []
    for raw in saved:
        step = SavedCheckpoint(raw)
        fields = [step.subgraph, step.parent, raw.checkpoint, own_metadata(raw.metadata)]
        entry = serde.dumps_typed([*fields, [[*write] for write in raw.pending_writes or ()]])[1]
        data.append(packer.compress(len(entry).to_bytes(8) + entry))
    return base64.b64encode(b"".join([*data, packer.flush()])).decode()


def unpack(data: str, graph: Compiled) -> Iterator[CheckpointTuple]:
    serde, left = serializer(classes_of(graph)), MAX_BYTES
    try:
        with lzma.open(io.BytesIO(base64.b64decode(data))) as file:
            while size := int.from_bytes(file.read(8)):
                if (left := left - size) < 0:
                    raise InputError(f"Its checkpoints take more than {MAX_BYTES // 10**6} MB.")
                _ENTRY.validate_python(entry := serde.loads_typed(("msgpack", file.read(size))))
                subgraph, parent, checkpoint, metadata, writes = entry
                if not 0 < time_of(checkpoint["id"]) < time.time() + 366 * 24 * 3600:
                    raise InputError("One of its checkpoints is dated more than a year ahead.")
                config = partial(config_for, "", subgraph=subgraph)
                above = config(parent) if parent else None
                yield CheckpointTuple(config(checkpoint["id"]), checkpoint, metadata, above, writes)
    except InputError:
        raise
    except (*UNREADABLE, lzma.LZMAError, EOFError) as error:
        raise InputError("The checkpoints in this file are damaged.") from error
