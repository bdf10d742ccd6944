from collections import Counter
from contextlib import closing

import pytest

from threadglass import ConflictError, ThreadglassError
from threadglass.agent.background.job import Job
from threadglass.agent.isolation.check import check_app
from threadglass.agent.lessons.attempt import Attempt
from threadglass.agent.lessons.demo_data import DEMO_TENANT, open_demo
from threadglass.agent.lessons.lesson import PRELUDE, all_lessons
from threadglass.agent.lessons.progress import progress_of, record_step
from threadglass.agent.settings import load_settings

from ..support.fake_ollama import Gate
from ..support.http import eventually
from ..support.reading import texts


def play(name, **settings):
    with closing(Attempt(all_lessons()[name], load_settings(**settings))) as attempt:
        return [attempt.run(number, "") for number in range(len(attempt.lesson.steps))]


@pytest.mark.parametrize("name", all_lessons())
def test_each_lesson_finds_what_it_says(name, downloads, home, ollama):
    results = play(name, ollama_model="practice", embedder="default", cache=downloads)
    for step, result in zip(all_lessons()[name].steps, results, strict=True):
        assert result.answer == step.usual
        assert len(step.choices) >= 4
        assert len(step.code.splitlines()) <= 12
        assert max(map(len, step.code.splitlines())) <= 56  # what fits beside the result
    assert any(result.checkpoints or result.store for result in results)
    assert (home.exists(), ollama.chats) == (False, [])


@pytest.mark.parametrize("name", all_lessons())
def test_the_code_that_is_shown_runs_by_itself(name, downloads, monkeypatch, tmp_path):
    monkeypatch.setenv("THREADGLASS_EMBEDDER", "default")
    monkeypatch.setenv("THREADGLASS_CACHE", str(downloads))
    monkeypatch.chdir(tmp_path)
    lesson, names = all_lessons()[name], {}
    program, _, last = lesson.program(len(lesson.steps)).rstrip().rpartition("\n")
    exec(program, names)
    assert str(eval(last, names)) == lesson.steps[-1].usual
    assert "threadglass" not in program.removeprefix(PRELUDE)


def test_no_place_among_the_choices_is_a_safe_guess():
    steps = [step for lesson in all_lessons().values() for step in lesson.steps]
    places = Counter(step.choices.index(step.usual) for step in steps)
    assert all(0.15 <= places[place] / len(steps) <= 0.35 for place in range(4)), places


def test_the_picture_marks_what_a_step_changed():
    first, second, _ = play("store", ollama_model="practice")
    checkpoints, items = second.picture
    assert (len(checkpoints), any(each.is_new for each in checkpoints)) == (6, False)
    assert Counter(item.change for item in items) == {"": 1, "new": 12}
    assert first.store == ["+ ('facts', 'ann') me: {'city': 'Bern'}"]


def test_a_teachers_lessons_load_from_a_folder(tmp_path):
    lesson = "from threadglass import *\n"
    lesson += "LESSON = Lesson('Mine', '', [CodeStep('?', {!r}, 'ab', 'a', '')])"
    (tmp_path / "05_extra.py").write_text(lesson.format("x = 1\n1 / 0"), "utf-16")
    (tmp_path / "40_store.py").write_text(lesson.format("'a'"))
    (tmp_path / "notes.py").write_text("raise SystemExit")
    lessons = all_lessons(tmp_path)
    assert ([*lessons][4:6], [*lessons][-1]) == (["streaming", "extra"], "store")
    with closing(Attempt(lessons["store"], load_settings())) as attempt:
        assert attempt.run(0, "b").answer == "a"
    with (
        closing(Attempt(lessons["extra"], load_settings())) as attempt,
        pytest.raises(ThreadglassError, match=r"line 2\. ZeroDivisionError"),
    ):
        attempt.run(0, "a")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("LESSON = (", r"13_x\.py, line 1\. SyntaxError"),
        ("lesson = 1", "should set LESSON"),
        (
            "from threadglass import *\nLESSON = Lesson('', '', [CodeStep('', '', 'ab', 'c', '')])",
            "In step 1 .* include `usual`",
        ),
    ],
)
def test_a_broken_lesson_is_named(text, cause, tmp_path):
    (tmp_path / "13_x.py").write_text(text)
    with pytest.raises(ThreadglassError, match=cause):
        all_lessons(tmp_path)
    with pytest.raises(ThreadglassError, match="THREADGLASS_COURSE should be a folder"):
        all_lessons(tmp_path / "absent")


@pytest.mark.parametrize("name", ["checkpointers", "streaming", "tools", "summaries"])
def test_lessons_hold_with_an_ollama_model_that_has_no_tools(name, ollama):
    ollama.otherwise = lambda _: ["I would rather not say."]
    assert [r.answer for r in play(name, ollama_model="plain")] == [
        s.usual for s in all_lessons()[name].steps
    ]


def test_answers_come_from_the_run(ollama):
    [_, second, _] = play("search-by-meaning")
    assert "only shared words count" in str(second.log)
    assert play("tools")[0].answer == "(0, 0)"  # the fake model calls no tool


def test_steps_run_once_and_in_order():
    with closing(Attempt(all_lessons()["reducers"], load_settings())) as attempt:
        with pytest.raises(ConflictError):
            attempt.run(1, "4")
        assert attempt.run(0, "1") is attempt.run(0, "2")


def test_progress_is_kept_per_user(workspace, alice, open_workspace):
    for foresaw in (False, True):
        record_step(alice, "store", 0, foresaw=foresaw)
    workspace.close()
    reopened = open_workspace()
    assert [progress_of(reopened.user(name)) for name in ("alice", "bob")] == [
        {"store": [False]},
        {},
    ]


def test_the_demo_fills_once_and_resets_only_its_own_tenant(workspace, alice, thread):
    thread.send("mine")
    sample = workspace.user("alice", DEMO_TENANT)

    def contents():
        chats = {
            t.thread_id: texts(sample.thread(t.thread_id).messages()) for t in sample.threads()
        }
        return chats, sorted(texts(sample.memories.list()))

    open_demo(workspace)
    filled = contents()
    assert filled[1] == ["I am vegetarian", "I moved to Zurich", "My name is Alice"]
    assert sample.thread("waiting").approvals.waiting()
    assert sample.thread("trip-budget").branches.alternatives()
    assert "your name is Alice" in filled[0]["new-day"][-1]
    assert "don't know" in filled[0]["off-the-record"][-1]
    open_demo(workspace)
    assert contents() == filled

    sample.thread("extra").send("hello")
    sample.memories.delete(sample.memories.list()[0].key)
    record_step(sample, "store", 0, foresaw=True)
    workspace.user("visitor", DEMO_TENANT).create()
    open_demo(workspace, reset=True)
    assert contents() == filled
    assert (workspace.users(DEMO_TENANT), progress_of(sample)) == (["alice", "bob"], {})
    assert len(thread.messages()) == 2


def test_each_step_shows_its_request():
    assert all(result.requests for result in play("streaming", ollama_model="practice"))


@pytest.mark.parametrize("name", ["thread-isolation", "streaming"])
def test_a_step_whose_model_hangs_can_be_stopped_and_run_again(name, ollama):
    with closing(Attempt(all_lessons()[name], load_settings())) as attempt:
        attempt.run(0, "")
        asked = len(ollama.chats)
        ollama.will(Gate())
        job = Job(lambda job: attempt.run(1, "", job.stop), None)
        eventually(lambda: len(ollama.chats) > asked)
        job.stop.set()
        eventually(lambda: not job.running)
        assert (job.result, job.problem, len(attempt.results)) == (None, None, 1)
        assert attempt.run(1, "").answer == attempt.lesson.steps[1].usual


def test_a_check_whose_model_hangs_can_be_stopped(ollama):
    ollama.otherwise, settings = lambda _: [Gate()], load_settings()
    job = Job(
        lambda job: check_app(settings, watch=lambda *at: job.report(at), stop=job.stop), None
    )
    eventually(lambda: ollama.chats)
    job.stop.set()
    eventually(lambda: not job.running)
    assert job.result.exit_code == 2
