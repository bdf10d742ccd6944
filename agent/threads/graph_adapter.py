"""All that threads know about a graph. `graphs/` implements it for our agent, and for yours."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.runnables import RunnableConfig
from langgraph.pregel import Pregel
from sqlalchemy import Connection

from ..approval import Approval
from ..events import Reply
from ..memory.memories import Memories
from ..memory.memory import Memory
from ..thread_options import ThreadOptions
from .catalogue.checkpoint_row import CheckpointCollector, NewCheckpoint
from .catalogue.threads import ThreadRecord
from .inspection import Inspection
from .runs.run import Run


@dataclass(frozen=True)
class GraphSchema:
    """What is known without compiling the graph. It is enough to check a thread's file."""

    nodes: Mapping[str, str]  # each name, with what the node does
    reducer: Callable[[list[BaseMessage], Sequence[Any]], list[BaseMessage]]
    messages_key: str = "messages"
    approval_node: str | None = None
    tools_node: str | None = None
    summary_node: str | None = None

    def messages(self, values: Mapping[str, Any]) -> list[BaseMessage]:
        return list(values.get(self.messages_key, ()))


class GraphAdapter(Protocol):
    schema: GraphSchema

    @property
    def graph(self) -> Pregel[Any, Any, Any, Any]: ...

    def check_message(self, text: str, options: ThreadOptions) -> None:
        """Raises InputError if the graph could not take it."""

    def check_tools(self, names: Collection[str]) -> None:
        """Raises InputError if the graph lacks one of them."""

    async def stream(
        self,
        run: Run,
        config: RunnableConfig,
        messages: Sequence[BaseMessage],
        context: Any,
        collector: CheckpointCollector | None,
    ) -> tuple[Any, Approval | None]:
        """Runs the graph from the checkpoint in `config`, which holds `messages`. Returns what
        `reply` needs, and any approval that it waits for. With no collector it saves nothing."""

    def context(self, record: ThreadRecord, run: Run, memories: Memories, may_learn: bool) -> Any:
        """The runtime context for this run."""

    def parts(self, context: Any) -> dict[str, str]:
        """Texts that the run's requests refer to by hash, such as the system prompt."""

    def reply(self, outcome: Any) -> Reply: ...

    def after_run(
        self, db: Connection, record: ThreadRecord, saved: Sequence[NewCheckpoint], new: set[str]
    ) -> None:
        """Called in the transaction that lists a run's checkpoints. `new` has message ids."""

    def as_node(self, node: str, messages: Sequence[BaseMessage]) -> tuple[str, list[str]]:
        """For writing a state by hand: the node to write it as, and the nodes that follow."""

    def inspect(self, reply: AIMessage, state: list[BaseMessage], thread: Any) -> Inspection | None:
        """The request behind a reply. None if it cannot be rebuilt exactly."""

    def replay(self, context: Any, seen: Inspection, memories: dict[str, Memory]) -> Any:
        """The context for making that request again, with only these memories."""
