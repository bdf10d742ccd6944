"""The turns of a graph of your own."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from langchain_core.messages import BaseMessage, HumanMessage
from langgraph.graph import START

from ...threads.catalogue.checkpoint_row import CheckpointRow
from ...threads.catalogue.checkpoints import CheckpointTable
from ...threads.catalogue.threads import ThreadRecord
from .reader import REMOVED, GraphReader, written_fields


@dataclass(frozen=True)
class GraphTurn:
    """One input, and what the graph made of it."""

    question: HumanMessage  # its text, or its JSON
    messages: list[BaseMessage]  # those that the turn added
    fields: dict[str, Any]  # the other fields that its nodes wrote
    steps: list[CheckpointRow]  # oldest first

    @property
    def start(self) -> CheckpointRow:
        return self.steps[0]


async def read_turns(
    reader: GraphReader, record: ThreadRecord, groups: list[list[CheckpointRow]]
) -> list[GraphTurn]:
    async def messages_at(step: CheckpointRow) -> list[BaseMessage]:
        return (await reader.snapshot(record, step.id)).messages

    states = [await reader.snapshot(record, steps[-1].id) for steps in groups]
    now = {message.id: message for message in states[-1].messages}  # with any later edits
    # A thread that was copied from an app that prunes its checkpoints may not begin with an input.
    before = await messages_at(groups[0][0]) if groups[0][0].node == "input" else []
    turns = []
    for steps, after in zip(groups, states, strict=True):
        question, start = HumanMessage("", id=steps[0].id), None
        if steps[0].node == "input":
            question = await reader.question_at(record, steps[0].id)
            start = next((step for step in steps if step.node == START), steps[0]).id
        earlier = [await messages_at(step) for step in _before_removals(steps)]
        seen = {m.id: now.get(m.id, m) for state in (*earlier, after.messages) for m in state}
        for old in (question, *before):
            seen.pop(old.id, None)
        added = [*seen.values()]
        if isinstance(edited := now.get(question.id), HumanMessage):
            question = HumanMessage(edited.text, id=edited.id)
        elif added and (added[0].type, added[0].text) == ("human", question.text):
            del added[0]  # it was sent without an id
        saver, end = reader.graph.checkpointer, steps[-1].id
        fields = await written_fields(saver, record.key, start, end, after.values)
        turns.append(GraphTurn(question, added, fields, steps))
        before = after.messages
    return turns


def _before_removals(steps: list[CheckpointRow]) -> list[CheckpointRow]:
    """The steps after which the graph removed messages. What a person removed stays removed."""
    found: list[CheckpointRow] = []
    for step, following in pairwise(steps):
        if following.node == "update":
            found.clear()
        elif following.added.startswith(REMOVED):
            found.append(step)
    return found


def steps_by_turn(
    table: CheckpointTable, record: ThreadRecord, tip: str, limit: int | None
) -> list[list[CheckpointRow]]:
    """Of the last `limit` turns of a branch, oldest first. A turn begins with an input."""
    depth = limit and limit * 8
    while True:
        path = table.branch(record, tip, depth)[::-1]
        groups: list[list[CheckpointRow]] = []
        for step in path:
            if step.node == "input" and groups and groups[-1][-1].node == "input":
                groups.pop()  # a first message that was edited
            if step.node == "input" or not groups:
                groups.append([])
            groups[-1].append(step)
        if not limit or not depth or len(path) < depth or len(groups) > limit:
            return groups[-limit:] if limit else groups
        depth *= 4
