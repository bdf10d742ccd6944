"""Writes a thread from its file, under any user: all of it, or nothing."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from langgraph.types import Overwrite

from ..catalogue.checkpoint_row import NewCheckpoint
from ..catalogue.metadata import clean_metadata
from ..catalogue.threads import ThreadRecord
from ..services import Services
from ..thread import Thread
from ..time_travel.timeline import clean_tags
from ..write_state import building, write_state
from .schema import ExportedCheckpoint, ThreadFile
from .validation import apply_step, count_uses, done_with, title_of

BATCH = 200  # checkpoints whose states are held at once


def restore(
    thread: Thread,
    document: ThreadFile,
    report: Callable[[float], object] = lambda _: None,
    **columns: object,
) -> None:
    """`report` is told the share that is done, and can end it by raising. `columns` go into the
    thread's row."""
    services, done, uses = thread.services, dict[str, NewCheckpoint](), count_uses(document)
    inputs = {step.parent: step for step in document.checkpoints if step.node == "__start__"}
    with building(thread, document.options, title_of(document)) as record:
        for start in range(0, len(document.checkpoints), BATCH):
            report(start / len(document.checkpoints))
            batch = document.checkpoints[start : start + BATCH]
            services.loop.call(_write(services, record, batch, inputs, done))
            services.steps.record(record, [done[step.id] for step in batch], copied=True)
            for id_ in [id_ for step in batch for id_ in done_with(step, uses)]:
                done[id_] = replace(done[id_], messages=())
        _label(services, record, document, done)
        services.catalogue.reveal(record, metadata=clean_metadata(document.metadata), **columns)


def _label(
    services: Services,
    record: ThreadRecord,
    document: ThreadFile,
    done: Mapping[str, NewCheckpoint],
) -> None:
    rows = {row.id: row for row in services.steps.where(record)}
    for step in document.checkpoints:
        row = rows[done[step.id].checkpoint.id]
        if step.tags:
            services.steps.set_tags(record, row.id, clean_tags(step.tags))
        if step.metadata:
            services.tree.annotate(row.turn, clean_metadata(step.metadata))
    if document.head and (written := services.catalogue.reload(record)):
        services.tree.switch(written, rows[done[document.head].checkpoint.id].turn)


async def _write(
    services: Services,
    record: ThreadRecord,
    batch: Sequence[ExportedCheckpoint],
    inputs: Mapping[str | None, ExportedCheckpoint],
    done: dict[str, NewCheckpoint],
) -> None:
    for step in batch:
        parent = done.get(step.parent or "")
        before = parent.messages if parent else []
        update, after = apply_step(step, before, lambda id_: done[id_].checkpoint.id)
        written: object = Overwrite(after) if step.node in ("update", "copy") else update
        if step.node == "input":
            # It holds the message that its next step adds.
            asked = inputs[step.id].write if step.id in inputs else []
            written = [message.restore() for message in asked if message.role != "summary"]
        done[step.id] = await write_state(services, record, parent, written, after, step.node)
        await asyncio.sleep(0)  # in-memory storage never waits, and replies must go on
