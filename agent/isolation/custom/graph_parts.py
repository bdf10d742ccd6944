"""A graph's nodes, tools and functions, those of its subgraphs too."""

import inspect
from collections.abc import Iterator
from types import FunctionType
from typing import Any

from langgraph.prebuilt import ToolNode

from ...graphs.custom.explain import is_own_file, line_name
from ...threads.langgraph_internals import Compiled


def nodes_of(graph: Compiled) -> list[str]:
    """Inside a subgraph, only the user's own: a library's graph may have nodes for rare repairs."""
    return [
        path
        for path, work in _nodes(graph)
        if " › " not in path or isinstance(work, ToolNode) or _functions(work)
    ]


def definition_of(graph: Compiled, node: str) -> str:
    """The file and line of a node's function. Empty if it is not the user's."""
    codes = [function.__code__ for function in _functions(dict(_nodes(graph)).get(node))]
    return "".join(line_name(code.co_filename, code.co_firstlineno) for code in codes[:1])


def tools_of(graph: Compiled) -> dict[str, list[FunctionType]]:
    """By name, each with its function if that is the user's."""
    nodes = [work.tools_by_name for _, work in _nodes(graph) if isinstance(work, ToolNode)]
    return {name: _functions(tool) for tools in nodes for name, tool in tools.items()}


def functions_of(graph: Compiled) -> list[FunctionType]:
    """The user's own, of its nodes and tools."""
    of_nodes = [function for _, work in _nodes(graph) for function in _functions(work)]
    return of_nodes + [function for each in tools_of(graph).values() for function in each]


def _nodes(graph: Any, outer: str = "") -> Iterator[tuple[str, Any]]:
    for name, node in graph.nodes.items():
        if not name.startswith("__"):
            yield outer + name, node.bound
            for inner in node.subgraphs:
                if hasattr(inner, "nodes"):
                    yield from _nodes(inner, f"{outer}{name} › ")


def _functions(work: Any) -> list[Any]:
    found = []
    for name in ("func", "afunc", "coroutine"):
        function: Any = inspect.getattr_static(work, name, None)
        function = inspect.unwrap(getattr(function, "func", function))  # it may be a partial
        if not inspect.isroutine(function) and callable(function):
            function = function.__call__
        if (code := getattr(function, "__code__", None)) and is_own_file(code.co_filename):
            found.append(function)
    return found
