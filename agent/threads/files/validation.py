"""Reads a thread's file, and checks all of it before anything is written."""

import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from langchain_core.messages import BaseMessage, HumanMessage, RemoveMessage, SystemMessage
from langgraph.graph import START
from pydantic import BaseModel, ValidationError

from ...errors import InputError
from ...messages.chat import split_summary
from ...messages.notes import Fold, folded_count
from ...text.read_file import read_text
from ...text.validation import clean_name
from ..catalogue.checkpoint_row import NOT_NODES
from ..catalogue.metadata import clean_metadata
from ..graph_adapter import GraphSchema
from ..time_travel.timeline import clean_tags
from .message_list import from_message_list
from .schema import VERSION, ExportedCheckpoint, ThreadFile

MAX_STATE_WORK = 200_000_000  # messages held, summed over all checkpoints

Shape = TypeVar("Shape", bound=BaseModel)


def read_thread_file(data: bytes, schema: GraphSchema) -> ThreadFile:
    content = read_json(data)
    if isinstance(content, dict) and "format" not in content:
        content = content.get("messages")
    if isinstance(content, list):
        content = from_message_list(content)
    document = as_shape(ThreadFile, "thread", content)
    check(document, schema)
    return document


def read_json(data: bytes) -> Any:
    text = read_text("This file", data)
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"This file is not valid JSON: {error}.") from None


def as_shape(shape: type[Shape], kind: str, content: Any) -> Shape:
    """Checks one of our own JSON files, whose format is `threadglass-KIND`."""
    if not isinstance(content, dict) or content.get("format") != f"threadglass-{kind}":
        raise InputError(f"This is not a {kind} exported by Threadglass.")
    if content.get("version") not in (VERSION, str(VERSION)):
        raise InputError(f"Its version is not {VERSION}. A newer Threadglass may read it.")
    try:
        # Encoding to bytes fails on a lone surrogate, which could not be stored.
        plain = json.dumps(content | {"version": VERSION}, ensure_ascii=False).encode()
        return shape.model_validate_json(plain)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"])) or "its top"
        raise InputError(f"Not a valid {kind} file, at {place}: {fault['msg']}.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"This file is not valid JSON: {error}.") from None


def check(document: ThreadFile, schema: GraphSchema) -> None:
    clean_metadata(document.metadata)
    title_of(document)
    _check_size(document, schema)
    states: dict[str | None, list[BaseMessage]] = {None: []}
    uses = count_uses(document)
    for number, step in enumerate(document.checkpoints, 1):
        try:
            if step.id in states or step.parent not in states:
                raise InputError("Its id is used twice, or its parent is not in the file.")
            if step.parent is None and number > 1:
                raise InputError("Only the first checkpoint can be without a parent.")
            if step.node not in (START, *NOT_NODES, *schema.nodes):
                raise InputError(f"The graph has no node called {step.node:.40}.")
            clean_tags(step.tags)
            clean_metadata(step.metadata)
            for written in step.write:
                if written.role == "summary" or written.fold:
                    _check_fold(written.fold, states)
            states[step.id] = apply_step(step, states[step.parent], schema, str)[1]
            states.update({id_: [] for id_ in done_with(step, uses)})
        except InputError as error:
            raise InputError(f"Checkpoint {number}: {error}") from None
    if document.head not in states or (document.head is None and document.checkpoints):
        raise InputError("Its head is not one of its checkpoints.")


def _check_size(document: ThreadFile, schema: GraphSchema) -> None:
    sizes: Counter[str | None] = Counter()
    for step in document.checkpoints:
        added = 0 if step.node == schema.approval_node else len(step.write)  # it only replaces
        sizes[step.id] = max(sizes[step.parent] + added - len(step.remove), 0)
    if sizes.total() > MAX_STATE_WORK:
        raise InputError(
            f"Its checkpoints hold more than {MAX_STATE_WORK:,} messages in all, which is about "
            "8,000 turns without a summary. Import a fork of it, which has one checkpoint."
        )


def _needs(step: ExportedCheckpoint) -> list[str | None]:
    return [step.parent, *(message.fold["checkpoint"] for message in step.write if message.fold)]


def count_uses(document: ThreadFile) -> Counter[str | None]:
    return Counter(id_ for step in document.checkpoints for id_ in _needs(step))


def done_with(step: ExportedCheckpoint, uses: Counter[str | None]) -> list[str]:
    """The checkpoints whose states no later step needs. Kept, they would take gigabytes."""
    uses.subtract(_needs(step))
    return [id_ for id_ in (step.id, *_needs(step)) if id_ and not uses[id_]]


def title_of(document: ThreadFile) -> str:
    return clean_name(document.title, "A title") if document.title.strip() else ""


def _check_fold(fold: Fold | None, states: Mapping[str | None, list[BaseMessage]]) -> None:
    """Older messages are found by following this, so it must lead back to where they are."""
    if fold is None or fold["checkpoint"] not in states:
        raise InputError("Its summary does not name an earlier checkpoint.")
    older, chat = split_summary(states[fold["checkpoint"]])
    left = fold["count"] - folded_count(older)
    if not (0 < left < len(chat) and 0 <= fold["covers"] <= fold["count"]):
        raise InputError("Its summary stands for messages that are not there.")


def apply_step(
    step: ExportedCheckpoint,
    before: Sequence[BaseMessage],
    schema: GraphSchema,
    new_id: Callable[[str], str],
) -> tuple[list[BaseMessage], list[BaseMessage]]:
    """(the update, the state after it)"""
    if not {*step.remove} <= {message.id for message in before}:
        raise InputError("It removes a message that is not there.")
    update: list[BaseMessage] = [RemoveMessage(id_) for id_ in step.remove]
    for written in step.write:
        if fold := written.fold:
            fold = fold | {"checkpoint": new_id(fold["checkpoint"])}
            written = written.model_copy(update={"fold": fold})
        update.append(written.restore())
    after = schema.reducer(list(before), [update])
    rest = split_summary(after)[1]
    if step.node == schema.approval_node and len(after) > len(before):
        raise InputError("An approval cannot add messages.")
    if step.node == "input" and update:
        raise InputError("An input checkpoint cannot change messages.")
    if step.node != "input" and after and not (rest and isinstance(rest[0], HumanMessage)):
        raise InputError("A chat must begin with a user's message.")
    if any(isinstance(message, SystemMessage) for message in rest):
        raise InputError("It has two summaries.")
    return update, after
