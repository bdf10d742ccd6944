"""Shows the request behind a reply, and runs that turn again without one of its memories."""

from collections.abc import Sequence
from dataclasses import dataclass

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage

from ..errors import InputError, NotFoundError
from ..messages.notes import Request, fold_of, notes_of, request_of
from .base import ThreadBase
from .catalogue.checkpoints import CheckpointTable
from .graph_adapter import GraphAdapter
from .inspection import Inspection
from .runs.run import Run
from .runs.runner import Runner


@dataclass
class Inspector:
    _thread: ThreadBase
    _graph: GraphAdapter
    _checkpoints: CheckpointTable
    _runner: Runner

    def request(self, reply_id: str, *, at: str | None = None) -> Inspection:
        """For a reply on the current branch, or on the one that ends at `at`."""
        reply, request, state = self._state_before(reply_id, at)
        if seen := self._graph.inspect(reply, state, self._thread):
            return seen
        is_own = self._checkpoints.get(self._thread.existing(), request["checkpoint"])
        raise NotFoundError(_CHANGED if is_own else _COPIED)

    def rerun(self, reply_id: str, *, without: str, at: str | None = None) -> Run:
        """The whole turn again, lacking one memory. It saves nothing, and changes no memory."""
        record, seen = self._thread.existing(), self.request(reply_id, at=at)
        if not record.options.memory:
            raise InputError("Memory is off in this thread, so a rerun would lack every memory.")
        if without not in seen.request["memories"]:
            raise NotFoundError(f"That reply's prompt did not hold the memory {without}.")
        asked = max(n for n, message in enumerate(seen.state) if isinstance(message, HumanMessage))
        # What has been deleted since must stay out of this prompt too.
        newest = self._thread.memories.resolve(seen.request["memories"])
        kept = {m.id: m for m in seen.memories if m.id != without and newest[m.id].status == "live"}
        run = Run(model=notes_of(seen.reply)["model"])
        context = self._graph.replay(self._thread.context(record, run), seen, kept)
        self._runner.rate_limit(record.profile)
        return self._runner.dry_run(run, context, seen.state[: asked + 1])

    def _state_before(
        self, reply_id: str, at: str | None
    ) -> tuple[AIMessage, Request, list[BaseMessage]]:
        for depth in (8, None):
            transcript = self._thread.transcript(depth, at=at)
            if reply := next((m for m in transcript.messages if m.id == reply_id), None):
                break
        if not isinstance(reply, AIMessage):
            raise NotFoundError(f"This branch has no reply {reply_id}.")
        if (request := request_of(reply)) is None:
            raise NotFoundError("This reply was imported, and its request was not.")
        if self._checkpoints.get(self._thread.existing(), request["checkpoint"]):
            return reply, request, self._thread.state(request["checkpoint"]).messages
        # A fork has the messages but not the checkpoints, and only the last summary.
        whole = self._thread.transcript(at=at)
        return reply, request, _copied_state(whole.messages, whole.summary, reply, request)


_CHANGED = "This request cannot be rebuilt exactly, because stored data that it used has changed."
_COPIED = "This reply was copied here without all that its request held. Inspect it in its source."


def _copied_state(
    chat: Sequence[BaseMessage], summary: BaseMessage | None, reply: AIMessage, request: Request
) -> list[BaseMessage]:
    live = list(chat[request["folded"] : chat.index(reply)])
    if not request["folded"]:
        return live
    if summary is None or fold_of(summary)["count"] != request["folded"]:
        raise NotFoundError(_COPIED)
    return [summary, *live]
