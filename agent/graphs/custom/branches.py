"""Going back in a thread of a graph of your own. It goes by checkpoints, whatever the state is."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from langgraph.channels import BinaryOperatorAggregate, DeltaChannel
from langgraph.graph import START
from langgraph.types import Overwrite

from ...errors import InputError, NotFoundError, StorageError
from ...text.validation import clean_text
from ...threads.base import MAX_MESSAGE_LENGTH
from ...threads.catalogue.checkpoint_row import NOT_NODES, CheckpointRow, config_for, nodes_in
from ...threads.runs.run import Run
from ...threads.time_travel.branches import Branches
from .explain import graph_error
from .fields import state_fields

if TYPE_CHECKING:
    from .thread import GraphThread


@dataclass
class GraphBranches(Branches):
    _thread: "GraphThread"

    def edit(self, message_id: str, text: Any) -> Run:
        """Send something else in place of an earlier input."""
        record, turn = self._thread.idle(), self._thread.turn_with(message_id)
        question = self._thread.question_for(text)
        return self._thread.launch(record, Run.asking(question, turn.start.parent or turn.start.id))

    def regenerate(self, message_id: str | None = None, *, model: str | None = None) -> Run:
        """Run a turn again from its input: the last one by default."""
        if model:
            raise InputError("A graph of your own chooses its own model.")
        turns = [self._thread.turn_with(message_id)] if message_id else self._thread.turns(1)
        if not turns:
            raise InputError("There is nothing to regenerate in this thread.")
        return self.resume(turns[0].start.id)

    def resume(self, at: str, *, one_step: bool = False) -> Run:
        """Run on from a checkpoint in mid-turn. With `one_step`, pause again after its nodes."""
        if self._thread.checkpoint(at).next is None:
            raise InputError("That checkpoint ends a turn. Send a message from it instead.")
        return self._thread.launch(self._thread.existing(), Run(at=at, one_step=one_step))

    def update_state(
        self,
        at: str,
        values: Mapping[str, Any],
        as_node: str | None = None,
        *,
        replace: bool = False,
    ) -> CheckpointRow:
        """As LangGraph's `update_state`, on a new branch. The edges of `as_node` decide what runs
        next. The values go through the fields' reducers, unless they `replace` the fields."""
        record, adapter = self._thread.idle(), self._thread.adapter
        adapter.reload()
        graph, step, fields = (
            adapter.graph,
            self._thread.checkpoint(at),
            state_fields(adapter.graph),
        )
        if unknown := values.keys() - fields.keys():
            raise InputError(f"The state has no field called {', '.join(sorted(unknown))}.")
        if (node := as_node or self.last_node(step)) not in graph.nodes:
            raise InputError(f"The graph has no node called {node}.")
        update = {name: fields[name].convert(value) for name, value in values.items()}
        for name in update if replace else ():
            if isinstance(graph.channels[name], BinaryOperatorAggregate | DeltaChannel):
                update[name] = Overwrite(update[name])

        async def write() -> None:
            try:
                await graph.aupdate_state(config_for(record.key, at), update, node)
            except StorageError:
                raise
            except Exception as error:
                raise graph_error(error, "The state cannot be changed") from error

        self._writer.write_with(record, write)
        return self._thread.checkpoints(1)[0]

    def edit_state(
        self,
        at: str,
        message_id: str,
        text: str,
        *,
        drop_later: bool = False,
        as_node: str | None = None,
    ) -> CheckpointRow:
        snapshot = self._thread.state(at)
        ids, stored = [message.id for message in snapshot.messages], snapshot.values.get("messages")
        if message_id not in ids or not isinstance(stored, list):
            raise NotFoundError(f"The state at that checkpoint has no message {message_id}.")
        position, messages = ids.index(message_id), [*stored]
        clean_text(text, "A message", MAX_MESSAGE_LENGTH)
        messages[position] = snapshot.messages[position].model_copy(update={"content": text})
        kept = messages[: position + 1] if drop_later else messages
        return self.update_state(at, {"messages": kept}, as_node, replace=True)

    def last_node(self, step: CheckpointRow) -> str:
        """The node that ran last. Writing as that one leaves the graph where it is."""
        while step.node in NOT_NODES and step.node != "input" and step.parent:
            step = self._thread.checkpoint(step.parent)
        return START if step.node in NOT_NODES else nodes_in(step.node)[-1]
