"""Makes a thread from another's checkpoints: for a fork, an import, or an opened database."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from langgraph.checkpoint.base import CheckpointTuple

from ...approval import Approval, Interruption
from ...background.event_loop import BackgroundLoop
from ...checkpoints.history import SavedCheckpoint
from ...errors import InputError
from ...messages.values import plain_value
from ...text.ids import new_id
from ...text.preview import preview
from ...thread_options import ThreadOptions
from ...threads.base import ThreadBase
from ...threads.catalogue.checkpoint_row import config_for
from ...threads.catalogue.metadata import Metadata, clean_metadata
from ...threads.catalogue.tables import ThreadTables
from ...threads.catalogue.threads import ThreadRecord
from ...threads.read_state import UNREADABLE
from ...threads.write_state import ThreadWriter
from .adapter import CustomAdapter
from .reader import GraphReader, own_metadata


@dataclass
class ThreadCopy:
    _thread: ThreadBase
    _loop: BackgroundLoop
    _adapter: CustomAdapter
    _tables: ThreadTables
    _reader: GraphReader
    _writer: ThreadWriter

    @contextmanager
    def creating(
        self,
        saved: Iterable[CheckpointTuple],
        options: ThreadOptions,
        title: str = "",
        metadata: Metadata | None = None,
        head: str | None = None,
    ) -> Iterator[ThreadRecord]:
        """The thread appears when the block ends without an error."""
        tables = self._tables
        with self._writer.creating(self._thread, options, title) as record:
            ids = [*filter(None, (self._put(record, each) for each in saved))]
            try:
                rows = self._loop.call(self._reader.rows_for(record, ids))
            except UNREADABLE as error:
                raise InputError(f"This graph cannot read that thread ({error!s:.200}).") from error
            if head and head not in ids:
                raise InputError("The checkpoints in this file are damaged.")
            tables.checkpoints.record(record, rows, copied=True)
            if head in ids and (row := tables.checkpoints.get(record, head or "")):
                tables.turns.switch(tables.threads.reload(record) or record, row.turn)
            yield record
            asked = [step.messages[0].text for step in rows if step.messages]
            tables.threads.reveal(
                record,
                title=title or preview(next(iter(asked), "")),
                metadata=clean_metadata(metadata or {}),
                approval=self._loop.call(self._waiting(tables.threads.reload(record) or record)),
            )

    def _put(self, record: ThreadRecord, raw: CheckpointTuple) -> str | None:
        """Returns its id, unless it is a subgraph's."""
        saver, step = self._adapter.backend.checkpointer, SavedCheckpoint(raw)
        config = config_for(record.key, step.parent, step.subgraph)
        metadata: Any = own_metadata(raw.metadata)
        config = saver.put(config, raw.checkpoint, metadata, raw.checkpoint["channel_versions"])
        for task, writes in groupby(raw.pending_writes or (), lambda write: write[0]):
            saver.put_writes(config, [write[1:] for write in writes], task)
        return None if step.subgraph else step.id

    def check_nodes(self, record: ThreadRecord) -> None:
        if (newest := self._adapter.backend.checkpointer.get_tuple(config_for(record.key))) is None:
            return
        ran = {node for node in newest.checkpoint["versions_seen"] if not node.startswith("__")}
        if ran and not ran & {*self._adapter.nodes}:
            names = ", ".join(sorted(ran))
            raise InputError(f"That thread is another graph's: it has the nodes {names}.")

    async def _waiting(self, record: ThreadRecord) -> dict[str, Any] | None:
        if record.head is None:
            return None
        state = await self._reader.graph.aget_state(config_for(record.key, record.head))
        asked = [
            Interruption(id=each.id, node=task.name, value=plain_value(each.value))
            for task in state.tasks
            for each in task.interrupts
            if task.result is None
        ]
        return Approval(id=new_id(), interrupts=asked).model_dump() if asked else None
