"""`check_isolation`, for test suites. The command and the Lab go through it too."""

import logging
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..graphs.custom.source import source_of
from ..settings import load_settings
from .check import check_app
from .custom.check import check_graph
from .custom.options import TURNS, CheckOptions
from .report import Report
from .scenario import Scenario, read_scenario_file

log = logging.getLogger(__name__)
Names = str | Sequence[str]


def check_isolation(
    graph: Any = None,
    *,
    scenarios: str | Path | Sequence[str | Path | Scenario] = (),
    model: str | None = None,
    user_key: str | None = None,
    tenant_key: str | None = None,
    context: Mapping[str, Any] | None = None,
    input: Mapping[str, Any] | None = None,
    call: Names = (),
    say: Names = (),
    answer: Any = (),
    waive: Names = (),
    allow_host: Names = (),
    turns: int = TURNS,
    leaks_only: bool = False,
    watch: Callable[[float, str], None] | None = None,
) -> Report:
    """Checks that no user's words reach another. `graph` is a graph, a builder, a factory or a
    target such as "file.py:name". Without one, it checks the built-in agent.

    A report that has not passed is also logged, so that pytest shows all of its evidence. With
    `watch`, which is told the progress, showing it is left to the caller.
    """
    settings, told = load_settings(), watch or (lambda *_: None)
    files = [scenarios] if isinstance(scenarios, str | Path) else scenarios
    read = [
        each if isinstance(each, Scenario) else read_scenario_file(Path(each)) for each in files
    ]
    if graph is None:
        report = check_app(
            load_settings(ollama_model=model or "practice"), scenarios=read, watch=told
        )
    elif model not in (None, "own"):
        raise InputError("With a graph of your own, the only choice of model is `own`.")
    else:
        keys = user_key or settings.user_key, tenant_key or settings.tenant_key
        values = settings.graph_context | dict(context or {}), input or {}
        call, say, answer, waive, allow_host = map(_listed, (call, say, answer, waive, allow_host))
        options = CheckOptions(
            *keys, *values, bool(model), call, say, answer, waive, allow_host, turns
        )
        report = check_graph(source_of(graph), options, read, told)
    report = report.ignoring_forgetting() if leaks_only else report
    if not (report.passed or watch):
        log.warning("%s", report)
    return report


def _listed(value: Any) -> list[Any]:
    return [*value] if isinstance(value, list | tuple | set) else [value]
