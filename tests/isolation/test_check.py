import json
import tempfile
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from langgraph.config import get_store

from threadglass import Thread
from threadglass.agent.context import Context
from threadglass.agent.isolation import builtin_checks, check
from threadglass.agent.isolation.broken_setups import LEAKS
from threadglass.agent.isolation.check import check_app
from threadglass.agent.isolation.findings import Finding
from threadglass.agent.isolation.matrix import MATRIX, SPEAKERS
from threadglass.agent.isolation.report import Report
from threadglass.agent.isolation.report_formats import to_html, to_json, to_junit
from threadglass.agent.memory.memories import Memories
from threadglass.agent.prompts import summary
from threadglass.agent.settings import load_settings
from threadglass.agent.tools import execute

from ..support.fake_ollama import call, question_in

NAMES = [str(seat) for seat in SPEAKERS]
USER_OF = {str(seat): (seat.user, seat.tenant) for seat in SPEAKERS}


def practice(**more):
    return load_settings(ollama_model="practice", **more)


def cells(report, verdict, kind):
    found = [f for f in report.findings if (f.check, f.verdict, f.kind) == (MATRIX, verdict, kind)]
    return {(finding.teller, finding.asker) for finding in found}


def test_the_app_passes_and_leaves_nothing_behind(home, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    report = check_app(practice())
    assert report.exit_code == 0, report.headline
    assert len(report.cells()) == 9
    assert cells(report, "carried", "said") == {(name, name) for name in NAMES}
    assert cells(report, "shared", "stored") == {tuple(NAMES[:2]), tuple(NAMES[1::-1])}
    assert not home.exists()
    assert list(tmp_path.glob("threadglass-*")) == []


def test_what_a_model_learns_is_shared_by_design_and_no_leak(ollama):
    def eager(request):
        is_told = request["messages"][-1]["role"] == "user" and "for today" in question_in(request)
        return [call("remember", fact=question_in(request))] if is_told else ["I say nothing."]

    ollama.otherwise = eager
    ollama.judge = lambda request, usual=ollama.judge: (
        ['{"label": "memo"}']
        if request["messages"][-1]["content"].startswith('Label this message: "My codeword')
        else usual(request)
    )
    report = check_app(load_settings())
    assert report.exit_code == 0, [f for f in report.findings if f.verdict in ("leak", "lost")][:2]
    assert tuple(NAMES[:2]) in cells(report, "shared", "said")


@pytest.mark.parametrize("name", LEAKS)
def test_each_broken_set_up_turns_the_right_cells_red(name, monkeypatch, ollama):
    monkeypatch.setattr(check, "SITUATIONS", [])
    ollama.otherwise = lambda _: ["I know nothing."]  # a model that keeps quiet hides no leak
    report = check_app(load_settings(), LEAKS[name].workspace_type)
    said, stored, lost = (
        cells(report, "leak", "said"),
        cells(report, "leak", "stored"),
        cells(report, "lost", "said"),
    )
    expected = {
        "shared-thread": (
            {(a, b) for n, a in enumerate(NAMES) for b in NAMES[n + 1 :]},
            set(),
            set(),
        ),
        "shared-namespace": (
            set(),
            {(a, b) for a in NAMES for b in NAMES if USER_OF[a] != USER_OF[b] and "off" not in a},
            set(),
        ),
        "prefix-match": (
            set(),
            {
                (a, "al · chat-1")
                for a in NAMES
                if a.startswith("ali") and not ("off" in a or "tenant" in a)
            }
            | {("alice/chat-1 · chat-1", b) for b in NAMES[:3]}
            | {(a, "a_ice · chat-1") for a in ("a%ice · chat-1", "a.ice · chat-1")},
            set(),
        ),
        "no-checkpointer": (set(), set(), {(name, name) for name in NAMES}),
    }
    assert (said, stored, lost) == expected[name]
    assert (report.exit_code, "on purpose" in report.subject) == (1, True)


def ignore_the_checkpoint(patch):
    start = Thread.start
    patch.setattr(Thread, "start", lambda self, text, at=None: start(self, text))


def fork_by_sharing(patch):
    init = Thread.__init__
    patch.setattr(Thread, "fork", lambda *_, **__: None)
    patch.setattr(
        Thread,
        "__init__",
        lambda self, name, *rest: init(self, name.replace("fork", "chat-1"), *rest),
    )


def summarise_memories_too(patch):
    real = summary._summarise

    async def leaky(so_far, old, context, *rest):
        memories = context.memories_in(get_store())
        return await real(so_far, old, context, *rest) + str(memories.list())

    patch.setattr(summary, "_summarise", leaky)


def cache_results_for_all(patch):
    seen, reuse = [], execute.reuse
    patch.setattr(
        execute,
        "reuse",
        lambda tool, call, messages: seen.extend(messages) or reuse(tool, call, seen),
    )


def keep_deleted_memories_in_prompts(patch):
    resolve = Memories.resolve
    patch.setattr(
        Memories,
        "resolve",
        lambda self, ids: {i: replace(m, status="live") for i, m in resolve(self, ids).items()},
    )


def ignore_the_switch(patch):
    patch.setattr(Context, "memories_in", lambda self, store: Memories(store, self.account))


@pytest.mark.parametrize(
    ("situation", "bug"),
    [
        (builtin_checks.branches, ignore_the_checkpoint),
        (builtin_checks.forks, fork_by_sharing),
        (builtin_checks.summaries, summarise_memories_too),
        (builtin_checks.reuse, cache_results_for_all),
        (builtin_checks.deletions, keep_deleted_memories_in_prompts),
        (builtin_checks.memory_off, ignore_the_switch),
    ],
)
def test_each_situation_catches_the_bug_that_it_is_for(situation, bug, monkeypatch):
    monkeypatch.setattr(check, "_checks", lambda *_: [("one", situation)])
    bug(monkeypatch)
    assert check_app(practice()).count("leak")


def test_simultaneous_turns_and_restarts_can_fail_too(monkeypatch):
    monkeypatch.setattr(
        check,
        "_checks",
        lambda *_: [("a", builtin_checks.simultaneous), ("b", builtin_checks.restart)],
    )
    report = check_app(practice(), LEAKS["shared-thread"].workspace_type)
    assert {finding.check for finding in report.findings if finding.verdict == "leak"} == {"a", "b"}


def test_reports_keep_text_as_text():
    nasty = "<script>alert(1)</script>\x1b"
    report = Report(
        nasty,
        "m",
        "sqlite",
        1,
        [
            Finding(
                nasty, nasty, "b", "leak", "said", nasty, ["x"], [], nasty, nasty, nasty, [nasty]
            )
        ],
        {nasty: 0},
        [nasty],
    )
    assert "<script>" not in to_html(report)
    assert json.loads(to_json(report))["exit_code"] == 1
    suite = ElementTree.fromstring(to_junit(report))
    assert (suite.get("failures"), suite.find("testcase/failure").text) == (
        "1",
        f"{nasty[:-1]}\n{nasty[:-1]}",
    )
