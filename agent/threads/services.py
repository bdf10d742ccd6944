"""The parts that all threads of a workspace share."""

from collections.abc import Callable

from sqlalchemy import ColumnElement

from ..background.event_loop import BackgroundLoop
from ..graph import Graph
from ..models.registry import ModelRegistry
from ..storage.backend import Backend
from ..storage.vacuum import Vacuum
from .catalogue.checkpoints import CheckpointTable
from .catalogue.threads import ThreadRecord, ThreadTable
from .catalogue.turns import TurnTable
from .read_state import StateReader
from .runs.outbox import Outbox
from .runs.runner import Runner
from .runs.thread_lock import ThreadLock


class Services:
    def __init__(
        self,
        loop: BackgroundLoop,
        backend: Backend,
        graph: Graph,
        models: ModelRegistry,
        vacuum: Vacuum,
    ) -> None:
        self.vacuum = vacuum
        self.loop = loop
        self.graph = graph
        self.checkpointer = backend.checkpointer
        self.models = models
        self.catalogue = ThreadTable(backend.catalogue)
        self.steps = CheckpointTable(backend.catalogue)
        self.tree = TurnTable(backend.catalogue)
        self.history = StateReader(graph, backend.checkpointer, self.steps)
        self.guard = ThreadLock(backend, self.catalogue, self.steps, self.history)
        self.outbox = Outbox(backend)
        self.runner = Runner(
            loop, graph, self.catalogue, self.steps, self.history, self.guard, self.outbox
        )
        self.pace: Callable[[int], None] = lambda _: None
        if models.settings.share:
            from .runs.rate_limit import RateLimit  # its library is slow to import

            self.pace = RateLimit(models.settings.rate)

    def delete(self, record: ThreadRecord, *only_if: ColumnElement[bool]) -> bool:
        if not self.catalogue.hide(record, *only_if):
            return False
        self.runner.stop(record)  # a run that went on would write the thread back
        self.loop.call(self.guard.repair(record, wait=True))
        return True
