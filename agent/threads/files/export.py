"""Writes a thread out. Of a damaged one, it writes all that remains."""

import json
import re
from collections.abc import Sequence
from functools import singledispatch

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from pydantic import BaseModel

from ...errors import DamageError
from ...messages.chat import split_summary
from ...messages.notes import ENDINGS, ending_of, fold_of, notes_of
from ...text.preview import fenced
from ..catalogue.metadata import as_text
from ..thread import Thread
from .schema import FORMAT, VERSION, ExportedCheckpoint, Message, ThreadFile

# An image or a script would load as soon as the file is previewed. A space breaks it.
_LOADS = re.compile(r"(?i)!(?=\[)|<(?=img|script|iframe|video|object|embed|link|style|svg)")


@singledispatch
def to_json(thread: Thread) -> str:
    return as_json(to_thread_file(thread))


def as_json(document: BaseModel) -> str:
    return json.dumps(document.model_dump(exclude_defaults=True), ensure_ascii=False) + "\n"


def to_thread_file(thread: Thread) -> ThreadFile:
    record, (rows, states) = thread.existing(), thread.all_states()
    # A summary leads to the messages that it stands for. If those are lost, it is left out.
    cut_off: set[str] = set()
    for id_, state in states.items():
        summary, chat = split_summary(state)
        if summary and ((link := fold_of(summary)["checkpoint"]) not in states or link in cut_off):
            states[id_] = chat
            cut_off.add(id_)
    tags = {step.id: names for step, names in thread.timeline.tags().items()}
    notes = {turn.tip: turn.metadata for turn in thread.timeline.all_turns()}
    parents = {row.id: row.parent for row in rows}

    def readable(id_: str | None) -> str | None:
        while id_ and id_ not in states:
            id_ = parents[id_]
        return id_

    steps = []
    for row in (row for row in rows if row.id in states):
        parent = readable(row.parent)
        before = {m.id: m for m in states[parent]} if parent else {}
        after = {message.id: message for message in states[row.id]}
        written = [m for i, m in after.items() if (old := before.get(i)) is not m and old != m]
        step = ExportedCheckpoint(
            id=row.id,
            parent=parent,
            node=row.node if parent == row.parent else "update",
            saved_at=row.created_at,
            write=[*map(Message.of, written)],
            remove=[id_ or "" for id_ in before if id_ not in after],
            tags=tags.get(row.id, []),
            metadata=notes.get(row.id, {}),
        )
        steps.append(step)
    kept = {message.text for step in steps for message in step.write}
    return ThreadFile(
        format=FORMAT,
        version=VERSION,
        thread_id=record.thread_id,
        title=record.title,
        options=record.options,
        metadata=record.metadata,
        head=readable(record.head),
        checkpoints=steps,
        unreadable=_remains(thread, kept) if len(states) < len(rows) else [],
    )


@singledispatch
def to_markdown(thread: Thread) -> str:
    """The current branch."""
    thread.existing()
    try:
        transcript = thread.transcript()
        messages, damage = transcript.messages, transcript.damage
    except DamageError as error:
        good = thread.branches.last_good()
        messages, damage = thread.transcript(at=good.id).messages if good else [], str(error)
    parts = [markdown_of(thread, messages)]
    if damage:
        parts.append("## What else remains")
        parts.append(f"{_literal(damage)} The search index still had these words.")
        parts += map(fenced, _remains(thread, {message.text for message in messages}))
    return "\n\n".join(parts) + "\n"


def markdown_of(thread: Thread, messages: Sequence[BaseMessage]) -> str:
    parts = [f"# {_literal(thread.title or thread.id)}", f"thread_id: {_literal(thread.id)}"]
    for message in messages:
        if isinstance(message, ToolMessage):
            parts += [f"Result of {_literal(message.name or 'a tool')}:", fenced(message.text)]
        elif isinstance(message, AIMessage):
            parts.append(f"## {_literal(notes_of(message).get('model', 'Assistant'))}")
            parts.append(_LOADS.sub(r"\g<0> ", message.text))
            for call in message.tool_calls:
                parts += [f"Calls {_literal(call['name'])}:", fenced(as_text(call["args"]))]
            if ending := ENDINGS.get(ending_of(message)):
                parts.append(f"*{ending}*")
        else:
            parts += ["## User", fenced(message.text)]
    return "\n\n".join(filter(None, parts))


def _remains(thread: Thread, kept: set[str]) -> list[str]:
    return [text for text in thread.all_said() if text not in kept]


def _literal(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>#|~$&]", r"\\\g<0>", " ".join(text.split()))
