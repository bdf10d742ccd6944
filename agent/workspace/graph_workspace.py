"""A workspace for a graph of your own. It has a database of its own."""

from dataclasses import replace
from typing import Any, Self, cast

from ..errors import GraphError
from ..graphs.custom.adapter import CustomAdapter
from ..graphs.custom.classes import is_data_class
from ..graphs.custom.inputs import refuse_reserved
from ..graphs.custom.reader import GraphReader
from ..graphs.custom.source import GraphSource, source_of
from ..graphs.custom.store import GraphStore
from ..graphs.custom.thread import GraphThread
from ..memory.memories import Memories
from ..settings import Settings
from ..storage.open_backend import settings_for_graph
from ..storage.sqlite.checkpointer import Saver
from ..stored_data import DEFAULT_TENANT
from ..threads.langgraph_internals import serializer
from .user import User
from .workspace import Workspace


class GraphWorkspace(Workspace):
    adapter: CustomAdapter
    store: GraphStore
    reader_type = GraphReader

    @classmethod
    def load(cls, settings: Settings, graph: Any) -> Self:
        """Raises if the graph cannot be loaded."""
        workspace = cls(settings, source_of(graph))
        if problem := workspace.adapter.problem:
            workspace.close(wait=False)
            raise GraphError(problem)
        return workspace

    def __init__(self, settings: Settings, source: GraphSource) -> None:
        self.source = source
        refuse_reserved(settings.user_key, settings.tenant_key, *settings.graph_context)
        super().__init__(settings_for_graph(settings, source.key))

    def adapt(self) -> CustomAdapter:
        self.checkpointer.serde = serializer(is_data_class)
        if isinstance(self.checkpointer, Saver):
            # A thread may be exported to Postgres, where branches need versions of their own.
            self.checkpointer.short_versions = False
        self.store = GraphStore(self.backend)
        return CustomAdapter(self.source, self.settings, self.backend, self.store, self.loop)

    def user(self, name: str, tenant: str = DEFAULT_TENANT) -> User:
        return replace(super().user(name, tenant), graph_store=self.store)

    def _thread(self, thread_id: str, memories: Memories) -> GraphThread:
        reader = cast(GraphReader, self.reader)
        parts = self.loop, self.adapter, self.tables, reader, self.runner, self.writer
        return GraphThread(thread_id, memories, *parts)
