"""Programs that misbehave, a teacher's own exercises, and the commands."""

import csv
import subprocess
import sys

import psutil
import pytest

from threadglass import InputError, ThreadglassError
from threadglass.agent.exercises.exercise import all_exercises
from threadglass.agent.exercises.report import read_report

from ..cli.test_commands import run  # noqa: F401
from ..support.app import ROOT
from ..support.http import eventually

pytestmark = pytest.mark.xdist_group("checker")
STATE = all_exercises()["state"]
RIGHT = "def double(n): return 2 * n"
CHECKS = """
SECONDS = 1
HINTS = ["Think of two.", "Multiply."]

def check_zero(trial):
    "Nothing stays nothing."
    assert trial.call("double", 0) == 0, "Not zero."

def check_any(trial):
    "Any number is doubled."
    n = trial.random.randint(3, 999)
    assert trial.call("double", n) == 2 * n, "Not doubled."
"""


def first_reason(outcome):
    return outcome.problem or next(filter(None, outcome.checks.values()), "")


@pytest.fixture
def course(tmp_path, monkeypatch):
    texts = {"starters": '"""Doubling.\n\nWrite it."""\ndef double(', "checks": CHECKS}
    for kind, text in texts.items():
        (folder := tmp_path / "course" / kind).mkdir(parents=True)
        (folder / "30_double.py").write_text(text)
    monkeypatch.setenv("THREADGLASS_COURSE", str(folder.parent))
    return folder.parent


@pytest.fixture
def double(course):
    return all_exercises(course)["double"]


@pytest.mark.parametrize(
    ("program", "words", "passed"),
    [
        ("while True: pass", "still running after 1 seconds, at line 1", 0),
        ("def double(n):\n    while n: print('x' * 999)\n    return 0", "at line 2", 1),
        ("import os; os._exit(0)", "ended its own process", 0),
        ("import ctypes\ndef double(n): return n and ctypes.string_at(0)", "ended its process", 1),
        ("exit()", "Put code that ends the program", 0),
        ("input()", "Nobody can type", 0),
        ("def double(n)", "Line 1 failed with SyntaxError: expected ':'", 0),
        ("def double(n): return double(n)", "RecursionError", 0),
        ("def double(n): assert n, 'mine'", "Line 1 failed with AssertionError: mine", 0),
        ("", "needs `double`", 0),
        ("#" * 1_000_001, "larger than 1 MB", 0),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_broken_program_is_explained_and_harms_no_later_check(
    program, words, passed, double, check
):
    outcome = check(double, program)
    assert (words in first_reason(outcome), outcome.count) == (True, passed), outcome
    assert len(outcome.printed) <= 4000
    assert check(double, RIGHT).passed


def test_a_program_leaves_no_process_or_file_behind(double, check, tmp_path):
    start = "subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(60)']).pid"
    outcome = check(double, f"import subprocess, sys; print({start}); open('x', 'w')\n{RIGHT}")
    assert outcome.passed
    for pid in map(int, outcome.printed.split()):
        eventually(
            lambda pid=pid: not psutil.pid_exists(pid) or psutil.Process(pid).status() == "zombie"
        )
    assert not any((folder / "x").exists() for folder in (ROOT, tmp_path))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_passes_however_it_was_saved(encoding, check):
    assert check(STATE, f"# café\n{STATE.solution}".replace("\n", "\r\n").encode(encoding)).passed


def test_a_fault_in_the_checks_is_the_teachers(course, double, check):
    (course / "checks/30_double.py").write_text("import nothing_of_the_kind")
    with pytest.raises(ThreadglassError, match=r"checks/30_double\.py, line 1"):
        check(double, RIGHT)
    (course / "checks/30_double.py").write_text("def check_it(trial):\n    trial.promt")
    assert "check itself has a fault at checks/30_double.py, line 2" in first_reason(
        check(double, RIGHT)
    )


def test_start_never_overwrites_and_check_reports(run, course, tmp_path):  # noqa: F811
    work, report = tmp_path / "my work", tmp_path / "report.json"
    assert "Wrote 24 files" in run("exercises", "start", work)[1]
    (work / "30_double.py").write_text(RIGHT)
    (work / "02_chat.py").unlink()
    assert "Wrote 1 files" in run("exercises", "start", work)[1]
    assert (work / "30_double.py").read_text() == RIGHT

    code, out, _ = run("exercises", "check", "--report", report)
    assert (code, "1 of 24 exercises pass" in out, "replaced the list" in out) == (1, True, True)
    assert read_report(report.read_bytes()).passed(all_exercises(course)) == 1
    assert run("exercises", "check", work / "30_double.py")[0] == 0
    assert "Hint 2 of 2: Multiply." in run("exercises", "hint", "30", "2")[1]
    assert "overwrite a program" in run("exercises", "check", "--report", work / "01_state.py")[2]
    assert "no folder" in run("exercises", "check", tmp_path / "absent")[2]


def test_handed_in_folders_get_a_table_of_marks(run, double, tmp_path):  # noqa: F811
    for place, text in {"=kim": RIGHT, "sam/zip/work": "double = abs", "lee": None}.items():
        (folder := tmp_path / "in" / place).mkdir(parents=True)
        if text:
            (folder / double.file_name).write_text(text)
    code, out, _ = run("exercises", "check", tmp_path / "in", "--report", tmp_path / "marks.csv")
    assert (code, out.startswith("This runs the code in 3 handed-in folders")) == (1, True)
    rows = [*csv.reader((tmp_path / "marks.csv").read_text("utf-8-sig").splitlines())]
    assert [(row[0], row[1], row[-1]) for row in rows[1:]] == [
        ("'=kim", "1", "passed"),
        ("lee", "0", ""),
        ("sam", "0", "1 of 2"),
    ]


def test_watching_checks_each_save_until_all_pass(double, tmp_path):
    (file := tmp_path / double.file_name).write_text("double = abs")
    command = [sys.executable, "-m", "agent", "exercises", "check", "--watch", file]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as process:
        assert "Not doubled" in "".join(
            iter(process.stdout.readline, "Waiting for a save. Ctrl+C ends this.\n")
        )
        file.write_text(RIGHT)
        assert "1 of 1 exercises pass" in process.stdout.read()
    assert process.returncode == 0


@pytest.mark.parametrize("data", [b"", b"[]", b"\x00\xff\xfe", b"[" * 100_000, b"import os"])
def test_anything_but_a_report_is_refused(data):
    with pytest.raises(InputError, match="report"):
        read_report(data)
