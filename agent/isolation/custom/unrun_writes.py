"""Finds the lines of a graph's code that write to a store, and never ran."""

import dis
from collections.abc import Collection, Iterator
from types import CodeType, FunctionType

from ...graphs.custom.explain import is_own_file, line_name
from .graph_parts import functions_of
from .holders import names_in, variables
from .runner import Runner

WRITES = {"put", "aput"}


def unrun_writes(runner: Runner, within: list[FunctionType] | None = None) -> list[str]:
    """Each calls `put`, or a function that does. By default, in all of the graph's functions."""
    functions = functions_of(runner.graph)
    functions += [value for _, value in variables([*functions]) if isinstance(value, FunctionType)]
    codes = [each.__code__ for each in functions if is_own_file(each.__code__.co_filename)]
    writers = WRITES | {code.co_name for code in codes if names_in(code) & WRITES}
    ran = {line for call in runner.stores.calls for line in call.lines}
    codes = codes if within is None else [function.__code__ for function in within]
    lines = (line for code in codes for line in _lines_naming(code, writers))
    return [*dict.fromkeys(line for line in lines if line not in ran)]


def _lines_naming(code: CodeType, names: Collection[str]) -> Iterator[str]:
    for step in dis.get_instructions(code):
        if isinstance(step.argval, CodeType):
            yield from _lines_naming(step.argval, names)
        elif (
            step.opname in ("LOAD_METHOD", "LOAD_ATTR", "LOAD_GLOBAL", "LOAD_DEREF")
            and step.argval in names
        ):
            yield line_name(code.co_filename, step.positions and step.positions.lineno)
