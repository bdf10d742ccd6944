"""Writes the checkpoints of a thread's file into a new thread."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from langgraph.graph import START
from langgraph.types import Overwrite

from ...storage.error_messages import translate_errors
from ..catalogue.checkpoint_row import NewCheckpoint
from ..catalogue.metadata import clean_metadata
from ..catalogue.tables import ThreadTables
from ..catalogue.threads import ThreadRecord
from ..graph_adapter import GraphSchema
from ..time_travel.timeline import clean_tags
from ..write_state import ThreadWriter
from .schema import ExportedCheckpoint, Message, ThreadFile
from .validation import apply_step, count_uses, done_with

BATCH = 150  # checkpoints whose states are held at once, and which other writers wait for


@dataclass
class FileImport:
    _file: ThreadFile
    _record: ThreadRecord
    _schema: GraphSchema
    _tables: ThreadTables
    _writer: ThreadWriter
    _done: dict[str, NewCheckpoint] = field(default_factory=dict)  # by the id in the file

    def run(self, report: Callable[[float], object]) -> None:
        steps, done, uses = self._file.checkpoints, self._done, count_uses(self._file)
        inputs = {step.parent: step.write for step in steps if step.node == START}
        for start in range(0, len(steps), BATCH):
            report(start / len(steps))
            with translate_errors(), self._writer.backend.in_bulk() as saver:
                self._write(batch := steps[start : start + BATCH], inputs, saver)
            self._tables.checkpoints.record(self._record, [done[s.id] for s in batch], copied=True)
            for id_ in [id_ for step in batch for id_ in done_with(step, uses)]:
                done[id_] = replace(done[id_], messages=())
        self._label()

    def _write(
        self,
        batch: list[ExportedCheckpoint],
        inputs: dict[str | None, list[Message]],
        saver: object,
    ) -> None:
        for step in batch:
            parent = self._done.get(step.parent or "")
            before = parent.messages if parent else []
            update, after = apply_step(step, before, self._schema, self._new_id)
            written: object = Overwrite(after) if step.node in ("update", "copy") else update
            if step.node == "input":  # it holds the message that its next step adds
                written = [m.restore() for m in inputs.get(step.id, []) if m.role != "summary"]
            about = self._record, parent, written, after, step.node, saver
            self._done[step.id] = self._writer.write_state(*about)

    def _label(self) -> None:
        tables, record = self._tables, self._record
        turns = {row.id: row.turn for row in tables.checkpoints.where(record)}
        for step in self._file.checkpoints:
            if step.tags:
                tables.checkpoints.set_tags(record, self._new_id(step.id), clean_tags(step.tags))
            if step.metadata:
                tables.turns.annotate(turns[self._new_id(step.id)], clean_metadata(step.metadata))
        if self._file.head and (written := tables.threads.reload(record)):
            tables.turns.switch(written, turns[self._new_id(self._file.head)])

    def _new_id(self, id_in_file: str) -> str:
        return self._done[id_in_file].checkpoint.id
