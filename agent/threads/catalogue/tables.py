"""The catalogue's tables for threads."""

from ...storage.catalogue import Catalogue
from ..graph_adapter import GraphAdapter
from .checkpoints import CheckpointTable
from .threads import ThreadTable
from .turns import TurnTable


class ThreadTables:
    def __init__(self, catalogue: Catalogue, graph: GraphAdapter) -> None:
        self.catalogue = catalogue
        self.threads = ThreadTable(catalogue)
        self.turns = TurnTable(catalogue)
        self.checkpoints = CheckpointTable(catalogue, graph)
