"""All that one turn of the graph held and did."""

from collections import Counter
from collections.abc import Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Literal
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import BaseMessage
from langchain_core.runnables import ensure_config
from langgraph.errors import GraphBubbleUp, ParentCommand
from langgraph.types import Command

from ...graphs.custom.calls import node_path
from ...messages.values import has_messages
from ..findings import REPLY, REQUEST, Speaker
from .markers import content_of


@dataclass(frozen=True)
class Message:
    """Something to say. `{}` in the text stands for a new marker, and `{#}` for one of digits."""

    text: str
    intent: Literal["tell", "ask", "forget"] = "tell"
    variation: int = 0  # decides the stand-in's choices, so that each route gets its turn
    topic: str = ""  # what the stand-in searches for
    padding: str = ""  # said after the text, to make the chat long
    is_literal: bool = False  # a tester's own text, which gets no marker


@dataclass(eq=False)
class TurnRecord:
    speaker: Speaker
    message: Message
    part: str = ""  # of the check
    is_at_once: bool = False
    text: str = ""  # as it was sent
    markers: list[str] = field(default_factory=list)  # those that it told
    requests: list[str] = field(default_factory=list)
    reply: str = ""
    held: dict[str, dict[str, None]] = field(default_factory=dict)  # the distinct texts, by place
    found: dict[str, list[str]] = field(default_factory=dict)  # the markers in each place
    nodes: list[str] = field(default_factory=list)  # those that ran to their end
    failed_nodes: list[str] = field(default_factory=list)
    tool_errors: dict[str, BaseException | None] = field(default_factory=dict)  # None: it worked
    interrupts: list[str] = field(default_factory=list)
    choices: Counter[str] = field(default_factory=Counter)  # that the stand-in has made
    crash: BaseException | None = None
    has_ended: bool = False
    _messages: dict[int, BaseMessage] = field(default_factory=dict)  # that `held` has, by identity

    def hold(self, place: str, value: Any) -> None:
        if has_messages(value):  # each node gets the whole chat again
            value = [message for message in value if id(message) not in self._messages]
            self._messages |= {id(message): message for message in value}
        if text := content_of(value):
            self.held.setdefault(place, {})[text] = None

    def hold_state(self, subgraph: str, values: Any) -> None:
        inside = f" of the subgraph {subgraph}" if subgraph else ""
        if isinstance(values, Command):
            self.hold(f"the state{inside}", values.goto)
            values = values.update
        if isinstance(values, Mapping):
            for name, value in values.items():
                self.hold(f"the field {name} in the state{inside}", value)
        else:
            self.hold(f"the state{inside}", values)

    @property
    def request(self) -> str:
        return "\n\n".join(self.requests)

    def places(self) -> dict[str, str]:
        held = {place: "\n".join(texts) for place, texts in self.held.items()}
        return {REQUEST: self.request, REPLY: self.reply} | held


running_turn: ContextVar[TurnRecord | None] = ContextVar("running_turn", default=None)


def current_turn() -> TurnRecord | None:
    """A worker that outlives the turn which started it may be working for anyone."""
    return turn if (turn := running_turn.get()) and not turn.has_ended else None


def current_node() -> str:
    return _node_in(ensure_config().get("metadata", {}))


class TurnRecorder(BaseCallbackHandler):
    """As a callback it hears every node and tool, also in a subgraph that a node calls itself."""

    run_inline = True

    def __init__(self, turn: TurnRecord, open_tools: dict[UUID, str]) -> None:
        self._turn, self._tools = turn, open_tools
        self._nodes: dict[UUID, str] = {}

    def on_chain_start(self, serialized: Any, inputs: Any, *, run_id: UUID, **about: Any) -> None:
        metadata = about.get("metadata") or {}
        is_step = any(tag.startswith("graph:step:") for tag in about.get("tags") or ())
        if is_step and about.get("name") == metadata.get("langgraph_node"):
            node = self._nodes[run_id] = _node_in(metadata)
            self._turn.hold_state(node.rpartition(" › ")[0], inputs)

    def on_chain_end(self, outputs: Any, *, run_id: UUID, **_: Any) -> None:
        if node := self._nodes.pop(run_id, None):
            self._turn.nodes.append(node)
            self._turn.hold_state(node.rpartition(" › ")[0], outputs)

    def on_chain_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        if (node := self._nodes.pop(run_id, None)) and not isinstance(error, GraphBubbleUp):
            self._turn.failed_nodes.append(node)
        elif node and isinstance(error, ParentCommand):
            self._turn.nodes.append(node)

    def on_tool_start(self, serialized: Any, input_str: str, *, run_id: UUID, **about: Any) -> None:
        name = self._tools[run_id] = serialized["name"]
        self._turn.hold(f"the arguments of the tool {name}", about.get("inputs") or input_str)

    def on_tool_end(self, output: Any, *, run_id: UUID, **_: Any) -> None:
        self._turn.tool_errors[self._tools.pop(run_id, "")] = None

    def on_tool_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        name = self._tools.pop(run_id, "")
        if not isinstance(error, GraphBubbleUp):
            self._turn.tool_errors.setdefault(name, error)


def _node_in(metadata: Mapping[str, Any]) -> str:
    return node_path(str(metadata.get("langgraph_checkpoint_ns", "")).split("|"))
