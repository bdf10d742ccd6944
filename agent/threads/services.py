"""The parts that all threads of a workspace share."""

from ..graph import Graph
from ..loop import BackgroundLoop
from ..models.registry import Models
from ..storage.backend import Backend
from .catalogue import Catalogue
from .guard import Guard
from .history import History
from .runner import Runner
from .steps import Steps
from .tree import Tree


class Services:
    def __init__(
        self, loop: BackgroundLoop, backend: Backend, graph: Graph, models: Models
    ) -> None:
        self.loop = loop
        self.graph = graph
        self.models = models
        self.catalogue = Catalogue(backend.catalogue)
        self.steps = Steps(backend.catalogue)
        self.tree = Tree(backend.catalogue)
        self.history = History(graph, backend.checkpointer, self.steps)
        self.guard = Guard(backend, self.catalogue, self.steps, self.history)
        self.runner = Runner(loop, graph, self.catalogue, self.steps, self.history, self.guard)
