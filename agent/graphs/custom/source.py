"""Where a graph comes from, and how a builder or a factory becomes a graph that can run."""

import asyncio
import inspect
from collections.abc import AsyncIterator
from contextlib import (
    AbstractAsyncContextManager,
    AbstractContextManager,
    AsyncExitStack,
    asynccontextmanager,
)
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.graph import StateGraph
from langgraph.pregel import Pregel

from ...errors import GraphError, NotFoundError
from ...threads.langgraph_internals import Compiled, server_runtime
from .project import Project, find_project, key_for


@dataclass(frozen=True)
class GraphSource:
    name: str
    key: str  # names its data folder
    project: Project | None = None
    given: Any = None  # the graph itself, if Python code passed it in

    def load(self) -> Any:
        return self.project.load(self.project.graphs[self.name]) if self.project else self.given

    def load_afresh(self) -> Any:
        """For one use only: it shares no module variables with earlier or later loads."""
        if self.project is None:
            return self.given
        self.project.mark_stale()
        try:
            return self.load()
        finally:
            self.project.mark_stale()

    def version(self) -> int:
        return self.project.notice_changes() if self.project else 0

    def sibling(self, name: str) -> "GraphSource":
        """Another graph of the same langgraph.json."""
        if self.project is None or name not in self.project.graphs:
            raise NotFoundError(f"There is no graph called {name}.")
        return GraphSource(name, self.project.key(name), self.project)

    @property
    def names(self) -> list[str]:
        return [*self.project.graphs] if self.project else [self.name]

    def index(self) -> Any:
        """The store's `index` from langgraph.json. Its `embed` may name a function in a file."""
        if self.project is None or not (index := self.project.index):
            return None
        embed = index.get("embed", "")
        return index | {"embed": self.project.load(embed)} if ".py:" in embed else index


def enter_project(target: str) -> GraphSource:
    """For a program that only runs this graph. It changes the current folder."""
    project, name = find_project(target)
    project.enter_folder()
    return GraphSource(name, project.key(name), project)


def source_of(graph: Any) -> GraphSource:
    if isinstance(graph, GraphSource):
        return graph
    if isinstance(graph, str | Path):
        project, name = find_project(str(graph))
        return GraphSource(name, project.key(name), project)
    if isinstance(graph, Pregel) and graph.name and graph.name != "LangGraph":
        return GraphSource(graph.name, key_for(graph.name, graph.name), given=graph)
    # With no name, a graph is known by its functions, so that no two share their threads.
    nodes = getattr(getattr(graph, "builder", graph), "nodes", None) or {"factory": graph}
    identity = sorted((name, _function_name(node)) for name, node in nodes.items())
    return GraphSource("graph", key_for("graph", identity), given=graph)


def is_made_for_each_run(exported: Any) -> bool:
    """A factory that takes the run's config, or that holds something open."""
    if isinstance(exported, Pregel | StateGraph):
        return False
    parameters = {*inspect.signature(exported).parameters} - {"checkpointer", "store"}
    inner = inspect.unwrap(exported)
    is_context = inspect.isgeneratorfunction(inner) or inspect.isasyncgenfunction(inner)
    return bool(parameters) or is_context


@asynccontextmanager
async def make_graph(
    exported: Any, checkpointer: Any, store: Any, config: RunnableConfig, context: Any = None
) -> AsyncIterator[Compiled]:
    """The graph as its author made it, perhaps with a checkpointer and a store of its own."""
    async with AsyncExitStack() as stack:
        made = exported
        if callable(made) and not isinstance(made, Pregel | StateGraph):
            arguments = _arguments(made, checkpointer, store, config, context)
            made = await asyncio.to_thread(made, **arguments)
        if inspect.isawaitable(made):
            made = await made
        if isinstance(made, AbstractAsyncContextManager):
            made = await stack.enter_async_context(made)
        elif isinstance(made, AbstractContextManager):
            made = stack.enter_context(made)
        if isinstance(made, StateGraph):
            made = made.compile()
        if not isinstance(made, Pregel):
            raise GraphError(
                f"That is a {type(made).__name__}. It should be a compiled graph, a StateGraph, "
                "an @entrypoint, or a function that returns one."
            )
        yield made


def _arguments(
    factory: Any, checkpointer: Any, store: Any, config: RunnableConfig, context: Any
) -> dict[str, Any]:
    arguments: dict[str, Any] = {}
    for name, parameter in inspect.signature(factory).parameters.items():
        hint, is_needed = str(parameter.annotation), parameter.default is parameter.empty
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        if name in ("checkpointer", "store"):
            arguments[name] = checkpointer if name == "checkpointer" else store
        elif "Runtime" in hint or name == "runtime":
            arguments[name] = server_runtime(store, context)
        elif name == "config" or "RunnableConfig" in hint or (is_needed and _is_alone(factory)):
            arguments[name] = config
        elif is_needed:
            raise GraphError(
                f"The factory needs `{name}`. It can be given `checkpointer`, `store`, `config` "
                "and a ServerRuntime, so give any other parameter a default."
            )
    return arguments


def _is_alone(factory: Any) -> bool:
    """As in `langgraph dev`, a lone parameter gets the config, whatever it is called."""
    parameters = inspect.signature(factory).parameters.values()
    return sum("Runtime" not in str(each.annotation) for each in parameters) == 1


def _function_name(node: Any) -> str:
    runnable = getattr(node, "runnable", node)
    function = getattr(runnable, "func", None) or getattr(runnable, "afunc", None) or runnable
    name = getattr(function, "__qualname__", type(function).__name__)
    return f"{getattr(function, '__module__', '')}.{name}"
