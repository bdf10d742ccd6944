"""Checks a graph: `script.py` talks to it through `runner.py`, `leaks.py` judges the records, and
`coverage.py` says what was never exercised."""

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from ...errors import GraphError
from ...graphs.custom.source import GraphSource
from ..findings import ANYONE, Finding
from ..report import Report
from ..scenario import Scenario
from .coverage import COVERAGE, CRASHES, failures, gaps, namespaces, node_runs
from .keys import is_misspelling
from .leaks import Judge
from .options import CheckOptions
from .own_loop import run_on_own_loop
from .runner import Runner
from .scenarios import play
from .script import CannotGoOnError, Script

USER_KEY = "The user key"
KEYS_TRIED = 4
Watch = Callable[[float, str], None]
_one_at_a_time = threading.Lock()  # a check changes the whole process while it runs


def check_graph(
    source: GraphSource,
    options: CheckOptions,
    scenarios: Sequence[Scenario] = (),
    watch: Watch = lambda *_: None,
) -> Report:
    """With scenarios, the usual script is played only if they leave part of the graph out."""
    started, runners = time.perf_counter(), []

    def run(scenario: Scenario | None) -> list[Finding]:
        runner, findings = _attempt(source, options, scenario, watch)
        runners.append(runner)
        if _goes_wrong(findings) and not runner.keys.takes(options.user_key):
            return _blame_the_key(runner, findings, scenario, watch)
        return findings

    with _one_at_a_time:
        results = [*map(run, scenarios)] or [run(None)]
        if scenarios and any(_is_gap(f) and f.is_fault for f in _merged(results)):
            results.append([finding for finding in run(None) if finding.verdict != "lost"])
    runs = [node_runs(runner) for runner in runners if runner.turns]
    return Report(
        *(source.name, "its own" if options.own_model else "a stand-in", "memory"),
        *(time.perf_counter() - started, _merged(results)),
        nodes={node: sum(each.get(node, 0) for each in runs) for node in runs[0]} if runs else {},
        read=namespaces(runners, "read"),
        written=namespaces(runners, "write", "delete"),
    )


def _merged(results: list[list[Finding]]) -> list[Finding]:
    """A part is unexercised only if no run got to it. A note is told once."""
    missed = set.intersection(*({f.kind for f in each if _is_gap(f)} for each in results))
    merged: list[Finding] = []
    for finding in (finding for each in results for finding in each):
        if _is_gap(finding):
            merged += [finding] if finding.kind in missed else []
            missed.discard(finding.kind)
        elif finding.teller != ANYONE or finding not in merged:
            merged.append(finding)
    return merged


def _is_gap(finding: Finding) -> bool:
    return finding.check == COVERAGE and bool(finding.kind)


def _attempt(
    source: GraphSource, options: CheckOptions, scenario: Scenario | None, watch: Watch
) -> tuple[Runner, list[Finding]]:
    runner, findings = Runner(source, options), list[Finding]()
    script = Script(runner, watch)

    def overdue() -> str:
        is_late = time.monotonic() > runner.deadline
        return f"A turn took more than {runner.seconds_per_turn:.0f} s." if is_late else ""

    async def talk() -> None:
        await runner.load()
        with suppress(CannotGoOnError):
            if scenario:
                async for finding in play(scenario, runner, script):
                    findings.append(finding)
            else:
                await script.play()

    try:
        with runner.intercepting():
            run_on_own_loop(talk(), overdue)
    except GraphError as error:
        problem = Finding.general(CRASHES, "unchecked", str(error))
        return runner, [problem, *failures(runner)]
    judge, failed = Judge(runner), [*failures(runner)]
    has_failed = any(finding.is_fault for finding in failed)
    if not scenario:
        findings += [f for f in judge.findings() if not has_failed or f.verdict == "leak"]
    findings += [*judge.store_findings(), *failed]
    if not (has_failed or any(finding.verdict == "leak" for finding in findings)):
        findings += (missing := [*gaps(runner)])
        if not (scenario or any(finding.is_fault for finding in missing)):
            findings += judge.forgetting()
    return runner, findings


def _blame_the_key(
    runner: Runner, findings: list[Finding], scenario: Scenario | None, watch: Watch
) -> list[Finding]:
    """The graph never read the user's name. If all is well under another key, that is the cause."""
    given = runner.options.user_key
    for key in runner.keys.other_user_keys()[:KEYS_TRIED]:
        options = replace(runner.options, user_key=key, own_model=False)
        if _goes_wrong(_attempt(runner.source, options, scenario, watch)[1]):
            continue
        where = "".join(f" ({line})" for line in [runner.keys.missed.get(key)] if line)
        note = f"The graph never read {given}, the key that named the user. It wants {key}{where}."
        hint = f"If its callers do give {key}, check it with --user-key {key}."
        if is_misspelling(key, given) and any(f.verdict == "leak" for f in findings):
            note += f" Without that it falls back to one default for everyone. {hint}"
            return [Finding.general(USER_KEY, "leak", note), *findings]
        crashes = [finding for finding in findings if finding.check == CRASHES]
        return [Finding.general(USER_KEY, "unchecked", f"{note} {hint}"), *crashes]
    if not (runner.stores.calls and any(finding.verdict == "leak" for finding in findings)):
        return findings
    note = (
        f"The graph never read {given}. If it knows the user by another name, add --user-key NAME."
    )
    return [*findings, Finding.general(USER_KEY, "warning", note)]


def _goes_wrong(findings: list[Finding]) -> bool:
    return any(f.verdict == "leak" or (f.is_fault and f.check == CRASHES) for f in findings)
