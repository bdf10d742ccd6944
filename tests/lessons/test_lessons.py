import inspect
from contextlib import closing

import pytest

from threadglass import ConflictError
from threadglass.agent.background.job import Job
from threadglass.agent.isolation.check import check_app
from threadglass.agent.lessons.attempt import Attempt
from threadglass.agent.lessons.demo_data import DEMO_TENANT, open_demo
from threadglass.agent.lessons.lesson import all_lessons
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
        assert step.usual in step.choices
        assert result.log
        assert all(len(inspect.getsourcelines(code)[0]) <= 60 for code in step.source)
    assert any(result.checkpoints or result.store for result in results)
    assert (home.exists(), ollama.chats) == (False, [])


@pytest.mark.parametrize("name", ["checkpointers", "streaming", "approvals", "finding-a-leak"])
def test_lessons_hold_with_an_ollama_model_that_has_no_tools(name, ollama):
    ollama.otherwise = lambda _: ["I would rather not say."]
    assert [r.answer for r in play(name, ollama_model="plain")] == [
        s.usual for s in all_lessons()[name].steps
    ]


def test_answers_come_from_the_run(ollama):
    [_, second, _] = play("search-by-meaning")
    assert (second.answer, "keywords alone" in str(second.log)) == ("Nothing", True)
    assert play("summaries")[1].answer == "No"  # the fake model's summary drops the codeword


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


def test_each_step_shows_its_request_and_a_reused_result_is_marked():
    assert all(result.requests for result in play("streaming", ollama_model="practice"))
    logs = [str(result.log) for result in play("tools", ollama_model="practice")]
    assert ["reused" in log for log in logs] == [False, True, False]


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
