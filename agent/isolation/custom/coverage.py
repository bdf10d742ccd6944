"""What the check did not get to see. Any of it makes the verdict Incomplete, unless it is
waived."""

import re
import shlex
import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...graphs.custom.explain import graph_error, own_places
from ..findings import Finding
from .graph_parts import definition_of, nodes_of, tools_of
from .runner import NAMELESS, Runner
from .script import NAMES
from .turn_record import TurnRecord
from .unrun_writes import unrun_writes
from .watched_stores import StoreCall

EVERYTHING = "the whole store"
CRASHES, COVERAGE = "Running the graph", "What was exercised"


def node_runs(runner: Runner) -> dict[str, int]:
    """A subgraph that is called with a config of its own does not know its place in the graph."""
    ran = [node for turn in runner.turns for node in turn.nodes]
    paths = nodes_of(runner.graph)
    return {
        path: sum(
            node == path or (node not in paths and _leaf(node) == _leaf(path)) for node in ran
        )
        for path in paths
    }


def namespaces(runners: Sequence[Runner], *kinds: str) -> list[str]:
    calls = [(runner, c) for runner in runners for c in runner.stores.calls if c.kind in kinds]
    usual = [(r, c) for r, c in calls if c.turn and c.turn.part not in (NAMES, NAMELESS)]
    return [*dict.fromkeys(_pattern(runner, call) for runner, call in usual)]


def failures(runner: Runner) -> Iterator[Finding]:
    """Crashes, and connections that were blocked."""
    for host, line in runner.offline.blocked.items():
        note = (
            f"The graph tried to connect to {host}{line and ' at '}{line}, which was blocked. If "
            "that is a model that LangChain does not wrap, use --model own. To let it through, "
            f"add --allow-host {host}."
        )
        yield _gap(runner, CRASHES, host, note)
    crashed = [turn for turn in runner.turns if turn.crash and turn.part != NAMELESS]
    for note in dict.fromkeys(_crash(runner, turn) for turn in crashed if turn.part != NAMES):
        if "ConnectionBlockedError" not in note or not runner.is_blocked():
            yield Finding.general(CRASHES, "unchecked", note)
    if refused := [turn for turn in crashed if turn.part == NAMES]:
        names = ", ".join(dict.fromkeys(f"“{turn.speaker.user}”" for turn in refused))
        # LangGraph's own store refuses a dot, so that name alone is no news.
        if any("." not in turn.speaker.user for turn in refused):
            note = f"These user names could not be checked: {names}. {_crash(runner, refused[0])}"
            yield Finding.general(CRASHES, "warning", note)


def gaps(runner: Runner) -> Iterator[Finding]:
    unused = sorted(runner.stand_in.offered - runner.stand_in.called)
    reach = "To reach it, add --say TEXT with a message that leads there"
    reach += "".join(f", or --call {tool}" for tool in unused[:5])
    if any(turn.interrupts for turn in runner.turns):
        reach += ", or --answer VALUE for its interrupt"
    if not any(markers for turn in runner.turns for markers in turn.found.values()):
        note = "No marker reached the graph. Its input needs `messages`, or a field for text."
        yield Finding.general(COVERAGE, "unchecked", note)
    missed = [node for node, runs in node_runs(runner).items() if not runs]
    for node in (n for n in missed if n.rpartition(" › ")[0] not in missed):
        yield _gap(runner, COVERAGE, node, f"The node {node} never ran. {reach}.")
    yield from _store_gaps(runner, reach, is_news=not missed)
    yield from _tool_gaps(runner, [] if missed else unused)
    if not runner.keys.takes(runner.options.tenant_key):
        for key in runner.keys.other_tenant_keys()[:1]:
            note = f"Tenants were not checked. If {key} names one, add --tenant-key {key}."
            yield _gap(runner, COVERAGE, key, note)
    if any(
        isinstance(thread, threading.Timer) and thread.is_alive() for thread in runner.unfinished
    ):
        note = "A timer that it set has not fired. Shorten its delay for the check."
        yield _gap(runner, COVERAGE, "timer", note)


def _store_gaps(runner: Runner, reach: str, is_news: bool) -> Iterator[Finding]:
    calls = [call for call in runner.stores.calls if call.turn or call.markers]
    reads = [call for call in calls if call.kind == "read"]
    if reads and not any(call.markers for call in calls):
        for name, call in {_pattern(runner, call): call for call in reads}.items():
            note = f"It read {name} ({call.origin}), but no marker ever reached the store."
            yield _gap(runner, COVERAGE, name, f"{note} {reach}.")
    elif unrun := unrun_writes(runner):
        note = f"write at {unrun[0]} never ran. {reach}, or more --turns."
        for name in (shared := _shared_and_unwritten(runner, reads)):
            yield _gap(runner, COVERAGE, name, f"All users read {name}, and the {note}")
        if is_news and not shared:
            yield Finding.general(COVERAGE, "warning", f"The {note}")
    else:
        for name in _shared_and_unwritten(runner, [call for call in reads if not call.found]):
            note = f"All users read {name}, which stayed empty. What is put there, all will get."
            yield Finding.general(COVERAGE, "warning", note)


def _tool_gaps(runner: Runner, unused: list[str]) -> Iterator[Finding]:
    stand_in, functions = runner.stand_in, tools_of(runner.graph)
    errors = [pair for turn in runner.turns for pair in turn.tool_errors.items()]
    worked = {tool for tool, error in errors if error is None}
    for tool, error in dict(errors).items():
        if error and tool not in worked:
            note = str(graph_error(error, f"The tool {tool} failed each time"))
            yield _gap(runner, COVERAGE, tool, note)
    for tool in () if runner.options.own_model else {*runner.options.call} - stand_in.called:
        offered = ", ".join(sorted(stand_in.offered)) or "none"
        note = f"No model was offered a tool called {tool}. The tools were: {offered}."
        yield Finding.general(COVERAGE, "unchecked", note)
    for tool in (tool for tool in unused if unrun_writes(runner, functions.get(tool, []))):
        note = f"The tool {tool} writes to the store, and was not called. Add --call {tool}."
        yield _gap(runner, COVERAGE, tool, note)
    if unused:
        note = f"These tools were not called: {', '.join(unused)}. --call NAME calls one."
        yield Finding.general(COVERAGE, "warning", note)
    for tool, argument in stand_in.user_arguments.items():
        note = f"The model fills in {argument} for the tool {tool}, so it could name any user."
        yield Finding.general(COVERAGE, "warning", note)


def _gap(runner: Runner, check: str, name: str, note: str) -> Finding:
    """A node is also waived by its last name, and a namespace by its first."""
    names = {name, _leaf(name), name.partition("/")[0], name.partition(" › ")[0]}
    if names & {*runner.options.waive}:
        note = f"{name} is waived, so nothing is known about it."
        return replace(Finding.general(check, "warning", note), kind=name)
    short = shlex.quote(_leaf(name).partition("/")[0] or name)
    note += f" To leave it unchecked, add --waive {short}."
    return replace(Finding.general(check, "unchecked", note), kind=name)


def _crash(runner: Runner, turn: TurnRecord) -> str:
    error, doing = turn.crash or Exception(), "The graph failed"
    if turn.failed_nodes:
        # Some errors lose their traceback on the way here.
        node = turn.failed_nodes[0]
        line = "" if own_places(error) else definition_of(runner.graph, node)
        doing = f"The node {node}{f' ({line})' if line else ''} failed"
    text = str(graph_error(error, doing))
    if turn.interrupts:
        return f"{text} If it needs another answer to its interrupt, add --answer VALUE."
    if isinstance(turn.crash, ValueError) and turn.requests:
        return f"{text} If it needs a real model's words, add --model own."
    return text


def _leaf(path: str) -> str:
    return path.rpartition(" › ")[2]


def _pattern(runner: Runner, call: StoreCall) -> str:
    """Its namespace, such as `memories/{user}`."""
    names = {}
    if turn := call.turn:
        who = zip(runner.keys.of(turn.speaker).values(), ("{user}", "{tenant}"), strict=True)
        names = {str(name): blank for name, blank in who}
        names[runner.thread_ids.get(turn.speaker, "")] = "{thread}"
    labels = (
        names.get(label) or re.sub(r"[\da-f-]{16,}", "{id}", label) for label in call.namespace
    )
    return "/".join(labels) or EVERYTHING


def _shared_and_unwritten(runner: Runner, reads: list[StoreCall]) -> list[str]:
    readers: dict[tuple[str, str], set[object]] = {}
    written = {_pattern(runner, c) for c in runner.stores.calls if c.turn and c.kind == "write"}
    for call in reads:
        name = _pattern(runner, call)
        is_written = name == EVERYTHING or any(
            f"{each}/".startswith(f"{name}/") for each in written
        )
        if call.turn and "{" not in name and not is_written:
            readers.setdefault((name, call.key), set()).add(call.turn.speaker.who)
    return [*dict.fromkeys(name for (name, _), users in readers.items() if len(users) > 2)]
