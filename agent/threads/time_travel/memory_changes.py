"""Ties checkpoints to memory. The store lies outside them, so going back undoes nothing in it."""

from dataclasses import dataclass
from itertools import pairwise

from ...memory.memories import Memories
from ...memory.memory import Memory
from ...messages.notes import may_learn_from
from ...text.keywords import fingerprint
from ...text.sentences import sentences
from ..base import ThreadBase
from ..catalogue.tables import ThreadTables
from ..catalogue.threads import ThreadRecord
from ..graph_adapter import GraphSchema


def written_in(memories: Memories, record: ThreadRecord) -> list[Memory]:
    versions = memories.store.history.from_thread(memories.ensure_owner(), record.thread_id)
    # An earlier thread may have had the same thread_id.
    return [v for v in versions if v.value and v.updated_at >= record.created_at]


@dataclass
class MemoryChanges:
    _thread: ThreadBase
    _schema: GraphSchema
    _tables: ThreadTables

    def store_at(self, at: str, limit: int | None = None) -> list[Memory]:
        """The user's memories as they were when this checkpoint was saved. Last changed first."""
        moment = self._thread.checkpoint(at).created_at
        memories = self._thread.memories
        return memories.store.history.live_at(memories.ensure_owner(), moment, limit)

    def written_by(self, at: str) -> list[Memory]:
        """The versions that this step wrote. A turn's last step has what was learned after it."""
        step = self._thread.checkpoint(at)
        turn = self._tables.turns.get(self._thread.existing(), step.turn)
        since = self._thread.checkpoint(step.parent).created_at if step.parent else step.created_at
        return [
            version
            for version in self._thread.memories.written_from([turn.question_id or ""])
            if version.source.thread_id == self._thread.id
            and (
                step.id == turn.tip
                if version.source.author == "learned"
                else since < version.updated_at <= step.created_at
            )
        ]

    def in_force(self) -> list[Memory]:
        """This thread's changes to the store that nothing has changed since."""
        return [version for version in self._all() if version.status]

    def left_behind(self) -> list[Memory]:
        """Those of `in_force` that came from a branch other than the current one."""
        return [version for version in self._off_branch() if version.status]

    def undo(self) -> None:
        """Take back what `left_behind` lists."""
        self._thread.memories.take_back(self._off_branch())
        self.keep()

    def keep(self) -> None:
        """Stop the page from offering to undo it."""
        self._tables.threads.change(self._thread.existing(), left_branch=False)

    def _all(self) -> list[Memory]:
        record = self._thread.record()
        return written_in(self._thread.memories, record) if record else []

    def _off_branch(self) -> list[Memory]:
        if not (versions := self._all()):
            return []
        messages = self._thread.transcript().messages
        ids = {message.id for message in messages}
        stated = {
            fingerprint(sentence)
            for message in filter(may_learn_from, messages)
            for sentence in sentences(message.text)
        }
        path = self._thread.checkpoints()
        tool_runs = [
            (old.created_at, new.created_at)
            for new, old in pairwise(path)
            if new.node == self._schema.tools_node
        ]

        def is_on_branch(version: Memory) -> bool:
            # A fact that this branch also states belongs to it, wherever it was learned.
            if quote := version.source.quote:
                said_here = {*map(fingerprint, sentences(quote))} <= stated
                return said_here or version.source.message_id in ids
            # A regenerated reply has the same question, but not the same tool calls.
            if version.source.author == "agent" and version.action != "accepted":
                return any(start < version.updated_at <= end for start, end in tool_runs)
            return version.source.message_id in ids

        return [version for version in versions if not is_on_branch(version)]
