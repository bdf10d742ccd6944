"""Runs the checks of the built-in agent, each on storage of its own that is removed afterwards."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from ..background.stop_signal import StopSignal
from ..errors import ThreadglassError, describe
from ..models.registry import ModelRegistry
from ..settings import Settings
from ..workspace.temporary import TemporaryWorkspace
from ..workspace.workspace import Workspace
from .broken_setups import LEAKS
from .builtin_checks import SITUATIONS
from .findings import Finding
from .matrix import MATRIX, SPEAKERS, everyone
from .report import Report
from .scenario import Scenario, play
from .target import BuiltInTarget

Check = Callable[[Any], Iterator[Finding | None]]
# Told the share that is done and the check that is running. Answers True to cancel.
Watcher = Callable[[float, str], bool | None]


def check_app(
    settings: Settings,
    workspace_type: type[Workspace] = Workspace,
    scenarios: Sequence[Scenario] = (),
    watch: Watcher = lambda *_: None,
    stop: StopSignal | None = None,
) -> Report:
    """With scenarios, runs only those."""

    @contextmanager
    def target() -> Iterator[BuiltInTarget]:
        with TemporaryWorkspace(settings, workspace_type, stop) as scratch:
            yield BuiltInTarget(scratch)

    server = ModelRegistry(settings).provider  # started here, or each check would start its own
    try:
        if settings.ollama_model != "practice":
            server.start_once()
        started = time.perf_counter()
        findings = _run(target, _checks(scenarios), watch)
    finally:
        server.stop()
    seconds = time.perf_counter() - started
    names = {leak.workspace_type: name for name, leak in LEAKS.items()}
    leak = names.get(workspace_type, workspace_type.__name__)
    name = "Threadglass" if workspace_type is Workspace else f"A copy broken on purpose ({leak})"
    return Report(name, settings.ollama_model, settings.storage, seconds, findings)


def _checks(scenarios: Sequence[Scenario]) -> list[tuple[str, Check]]:
    if scenarios:
        return [(scenario.name, partial(play, scenario)) for scenario in scenarios]
    return [(MATRIX, everyone), *((check.__doc__ or "", check) for check in SITUATIONS)]


def _run(
    target: Callable[[], AbstractContextManager[Any]],
    checks: list[tuple[str, Check]],
    watch: Watcher,
) -> list[Finding]:
    findings, turns, done = [], {MATRIX: 2 * len(SPEAKERS)}, 0
    total = sum(turns.get(name, 4) for name, _ in checks)
    for name, check in checks:
        so_far, done = done, done + turns.get(name, 4)
        try:
            _carry_on(watch(so_far / total, name))
            with target() as opened:
                for finding in check(opened):
                    if finding:
                        findings.append(replace(finding, check=name))
                    else:
                        _carry_on(watch((so_far := so_far + 1) / total, name))
        except Exception as error:  # one check that cannot run must not hide what the others find
            findings.append(Finding.general(name, "unchecked", describe(error)))
    return findings


def _carry_on(cancelled: bool | None) -> None:
    if cancelled:
        raise ThreadglassError("It was cancelled.")
