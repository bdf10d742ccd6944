"""Finds where a graph keeps users' words outside the store, to name the cause of a leak."""

import gc
import inspect
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FrameType, FunctionType, MethodType, ModuleType
from typing import Any

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.pregel import Pregel

from ...graphs.custom.explain import is_own_class, is_own_file
from .graph_parts import functions_of
from .runner import Runner

SUBGRAPH = "a subgraph's checkpoints, under the thread_id"
MAX_OBJECTS = 20_000  # that are searched behind one variable


def holders(runner: Runner) -> list[str]:
    """Such as "the module variable SUMMARY in graph.py"."""
    found = []
    if thread_id := _thread_with_markers(runner.checkpointer, runner):
        found.append(f"{SUBGRAPH} “{thread_id}”")
    if _holds(runner.graph.cache, runner):
        found.append("the graph's node cache")
    for name, value in variables(functions_of(runner.graph)):
        saver = value.checkpointer if isinstance(value, Pregel) else value
        if isinstance(saver, InMemorySaver) and saver is not runner.checkpointer:
            if thread_id := _thread_with_markers(saver, runner):
                found.append(f"{SUBGRAPH} “{thread_id}” ({name})")
        elif not isinstance(value, Pregel | InMemorySaver) and _holds(value, runner):
            found.append(name)
    return [*dict.fromkeys(found)]


def current_user_holders(runner: Runner) -> list[str]:
    """Variables that are one user's name, or have it as an attribute."""
    names, found = [turn.speaker.user for turn in runner.turns], []
    for name, value in variables(functions_of(runner.graph)):
        fields = value if isinstance(value, dict) else getattr(value, "__dict__", {})
        if any(isinstance(each, str) and each in names for each in (value, *fields.values())):
            found.append(f"{name} holds the current user")
    return found


def _thread_with_markers(saver: InMemorySaver, runner: Runner) -> str | None:
    """Those of the check's own turns are deleted by now."""
    return next((str(key[0]) for key, blob in saver.blobs.items() if _holds(blob, runner)), None)


def variables(functions: list[Any]) -> Iterator[tuple[str, Any]]:
    """All that these functions can name, and all that the user's functions among those can."""
    seen = set()
    while functions:
        if (function := functions.pop()) in seen:
            continue
        seen.add(function)
        for name, value in _named_by(function):
            yield name, value
            kind = value if isinstance(value, type) else type(value)
            members = [*vars(kind).values()] if is_own_class(kind) else []
            for each in (value, *members):
                # No `getattr`: some objects, such as a configurable model, do work on any access.
                if isinstance(each, MethodType | staticmethod | classmethod):
                    each = each.__func__
                functions += filter(_is_own, (each, _wrapped(each)))


def names_in(code: CodeType) -> set[str]:
    inner = (names_in(each) for each in code.co_consts if isinstance(each, CodeType))
    return {*code.co_names}.union(*inner)


def _named_by(function: Any) -> Iterator[tuple[str, Any]]:
    code, title = function.__code__, function.__name__
    file, names = Path(code.co_filename).name, sorted(names_in(code))
    for parameter in inspect.signature(function, follow_wrapped=False).parameters.values():
        if parameter.default is not parameter.empty:
            yield f"the mutable default of {parameter.name} in {title}()", parameter.default
    if owner := getattr(function, "__self__", None):
        yield f"the {type(owner).__name__} object in {file}", owner
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # it was never assigned
            yield f"the variable {name}, which {title}() closes over", cell.cell_contents
    for name in (name for name in names if name in function.__globals__):
        value = function.__globals__[name]
        if not isinstance(value, ModuleType):
            yield f"the module variable {name} in {file}", value
        elif is_own_file(path := getattr(value, "__file__", None) or "<"):
            for inner in (inner for inner in names if inner in vars(value)):
                yield f"the module variable {inner} in {Path(path).name}", vars(value)[inner]


def _wrapped(value: Any) -> Any:
    """The function inside a tool, a partial or a cache."""
    fields = getattr(value, "__dict__", None) or {}
    return fields.get("func") or fields.get("coroutine") or fields.get("__wrapped__")


def _is_own(value: Any) -> bool:
    return isinstance(value, FunctionType) and is_own_file(value.__code__.co_filename)


def _holds(root: Any, runner: Runner) -> bool:
    queue, seen = [root], {id(root)}
    for value in queue:
        if isinstance(value, str | bytes):
            if runner.markers.found_in(str(value)):
                return True
        elif isinstance(value, type):
            queue += [dict(vars(value))] if is_own_class(value) else []
        elif len(queue) < MAX_OBJECTS and not _is_dead_end(value):
            inner = (
                [*value, *value.values()] if isinstance(value, dict) else gc.get_referents(value)
            )
            queue += (new := [each for each in inner if id(each) not in seen])
            seen |= {*map(id, new)}
    return False


def _is_dead_end(value: Any) -> bool:
    """Code leads to all of Python, and the check's own objects hold every marker."""
    is_ours = type(value).__module__.startswith(__package__ or "")
    return is_ours or isinstance(value, FunctionType | ModuleType | FrameType | Pregel)
