"""The parts that all threads of a workspace share."""

from collections.abc import Callable

from sqlalchemy import ColumnElement

from ..graph import Graph
from ..loop import BackgroundLoop
from ..models.registry import Models
from ..storage.backend import Backend
from ..storage.scrubbing import Scrubber
from .catalogue import Catalogue, ThreadRecord
from .guard import Guard
from .history import History
from .outbox import Outbox
from .runner import Runner
from .steps import Steps
from .tree import Tree


class Services:
    def __init__(
        self,
        loop: BackgroundLoop,
        backend: Backend,
        graph: Graph,
        models: Models,
        scrubber: Scrubber,
    ) -> None:
        self.scrubber = scrubber
        self.loop = loop
        self.graph = graph
        self.checkpointer = backend.checkpointer
        self.models = models
        self.catalogue = Catalogue(backend.catalogue)
        self.steps = Steps(backend.catalogue)
        self.tree = Tree(backend.catalogue)
        self.history = History(graph, backend.checkpointer, self.steps)
        self.guard = Guard(backend, self.catalogue, self.steps, self.history)
        self.outbox = Outbox(backend)
        self.runner = Runner(
            loop, graph, self.catalogue, self.steps, self.history, self.guard, self.outbox
        )
        self.pace: Callable[[int], None] = lambda _: None
        if models.settings.share:
            from .pace import Pace  # its library is slow to import

            self.pace = Pace(models.settings.rate)

    def delete(self, record: ThreadRecord, *only_if: ColumnElement[bool]) -> bool:
        if not self.catalogue.hide(record, *only_if):
            return False
        self.runner.stop(record)  # a run that went on would write the thread back
        self.loop.call(self.guard.repair(record, wait=True))
        return True
