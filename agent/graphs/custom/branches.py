"""Going back in a thread of a graph of your own. It goes by checkpoints, whatever the state is."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from langgraph.channels import BinaryOperatorAggregate, DeltaChannel
from langgraph.graph import START
from langgraph.types import Command, Overwrite, StateUpdate

from ...checkpoints.history import SavedCheckpoint
from ...errors import InputError, NotFoundError, StorageError
from ...messages.values import plain_value
from ...text.validation import clean_text
from ...threads.base import MAX_MESSAGE_LENGTH
from ...threads.catalogue.checkpoint_row import CheckpointRow, config_for
from ...threads.runs.run import Run
from ...threads.time_travel.branches import Branches
from .explain import graph_error
from .fields import state_fields
from .reader import AS_NODES

if TYPE_CHECKING:
    from .thread import GraphThread


def _still_to_run(graph: Any, nodes: list[str], saved: SavedCheckpoint) -> list[Any]:
    """What was next, as by `Command(goto=…)`. What a conditional edge chose is chosen again."""
    branches = [b for node in nodes for b in graph.builder.branches.get(node, {}).values()]
    chosen = {end for branch in branches for end in (branch.ends or {}).values()} | {START}
    if any(branch.ends is None for branch in branches):
        return []
    pending: list[Any] = [*saved.triggered, *saved.sends]
    return [each for each in pending if getattr(each, "node", each) not in chosen]


def _keeping(old: Any, new: Any) -> Any:
    """`new` was edited as plain JSON. Its unchanged parts stay the objects that they were."""
    if _as_json(old) == _as_json(new):
        return old
    if isinstance(old, dict) and isinstance(new, dict):
        return {name: _keeping(old.get(name), value) for name, value in new.items()}
    if isinstance(old, list) and isinstance(new, list):
        unchanged = {_as_json(item): item for item in old}
        return [unchanged.get(_as_json(item), item) for item in new]
    return new


def _as_json(value: Any) -> str:
    return json.dumps(plain_value(value))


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
        graph, old = self._thread.lenient_graph, self._thread.state(at).values
        if unknown := values.keys() - (fields := state_fields(graph)).keys():
            raise InputError(f"The state has no field called {', '.join(sorted(unknown))}.")
        nodes = [as_node] if as_node else self._nodes_that_made(at)
        if unknown := {*nodes} - graph.nodes.keys():
            raise InputError(f"The graph has no node called {', '.join(sorted(unknown))}.")
        update = {}
        for name, value in values.items():
            update[name] = fields[name].convert(
                _keeping(old.get(name), value) if replace else value
            )
            if replace and isinstance(graph.channels[name], BinaryOperatorAggregate | DeltaChannel):
                update[name] = Overwrite(update[name])
        goto = [] if as_node else _still_to_run(graph, nodes, self._thread.history().get(at))
        command: Any = Command(update=update, goto=goto)
        writes = [StateUpdate(command, nodes[0])]
        writes += [StateUpdate(None, node) for node in nodes[1:]]
        config = config_for(record.key, at) | {"metadata": {AS_NODES: json.dumps(nodes)}}

        async def write() -> None:
            try:
                await graph.abulk_update_state(config, [writes])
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

    def _nodes_that_made(self, at: str) -> list[str]:
        history = self._thread.history()
        saved = history.get(at)
        while parent := history.parent_of(saved):
            if nodes := saved.raw.metadata.get(AS_NODES):
                return [*json.loads(str(nodes))]
            if saved.source in ("loop", "input"):
                ran = history.nodes_run(saved, parent) if saved.source == "loop" else []
                return [*dict.fromkeys(ran)] or [START]
            saved = parent
        return [START]
