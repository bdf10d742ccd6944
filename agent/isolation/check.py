"""Runs the checks, each on storage of its own that is removed afterwards."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from ..errors import ThreadglassError, describe
from ..models.server import LocalServer
from ..scratch import Scratch
from ..settings import Settings
from ..stopping import StopSignal
from ..workspace import Workspace
from .findings import Finding
from .foreign import Foreign, load_factory
from .leaks import LEAKS
from .matrix import MATRIX, SEATS, everyone
from .report import Report
from .scenario import Scenario, play
from .situations import FOR_ANY_GRAPH, FOR_THIS_APP
from .subject import App

Check = Callable[[Any], Iterator[Finding | None]]
# Told the share that is done and the check that is running. Answers True to cancel.
Watcher = Callable[[float, str], bool | None]


def check_app(
    settings: Settings,
    wiring: type[Workspace] = Workspace,
    scenarios: Sequence[Scenario] = (),
    watch: Watcher = lambda *_: None,
    stop: StopSignal | None = None,
) -> Report:
    """With scenarios, runs only those."""

    @contextmanager
    def subject() -> Iterator[App]:
        with Scratch(settings, wiring, stop) as scratch:
            yield App(scratch)

    server = LocalServer(settings)  # started once here, or each check would start its own
    try:
        if settings.ollama_model != "practice":
            server.start_once()
        started, findings = (
            time.perf_counter(),
            _run(subject, _checks(scenarios, FOR_THIS_APP), watch),
        )
    finally:
        server.stop()
    seconds = time.perf_counter() - started
    leak = next((name for name, leak in LEAKS.items() if leak.wiring is wiring), wiring.__name__)
    name = "Threadglass" if wiring is Workspace else f"A copy broken on purpose ({leak})"
    return Report(name, settings.ollama_model, settings.storage, seconds, findings)


def check_graph(
    name: str, scenarios: Sequence[Scenario] = (), watch: Watcher = lambda *_: None
) -> Report:
    factory, started = load_factory(name), time.perf_counter()
    findings = _run(lambda: closing(Foreign(factory)), _checks(scenarios, []), watch)
    return Report(name, "its own", "memory", time.perf_counter() - started, findings)


def _checks(scenarios: Sequence[Scenario], more: Sequence[Check]) -> list[tuple[str, Check]]:
    if scenarios:
        return [(scenario.name, partial(play, scenario)) for scenario in scenarios]
    situations: list[Check] = [*FOR_ANY_GRAPH, *more]
    return [(MATRIX, everyone), *((check.__doc__ or "", check) for check in situations)]


def _run(
    subject: Callable[[], AbstractContextManager[Any]],
    checks: list[tuple[str, Check]],
    watch: Watcher,
) -> list[Finding]:
    findings, turns, done = [], {MATRIX: 2 * len(SEATS)}, 0
    total = sum(turns.get(name, 4) for name, _ in checks)
    for name, check in checks:
        so_far, done = done, done + turns.get(name, 4)
        try:
            _carry_on(watch(so_far / total, name))
            with subject() as opened:
                for finding in check(opened):
                    if finding:
                        findings.append(replace(finding, check=name))
                    else:
                        _carry_on(watch((so_far := so_far + 1) / total, name))
        except Exception as error:  # one check that cannot run must not hide what the others find
            findings.append(Finding(name, "anyone", "anyone", "unchecked", note=describe(error)))
    return findings


def _carry_on(cancelled: bool | None) -> None:
    if cancelled:
        raise ThreadglassError("It was cancelled.")
