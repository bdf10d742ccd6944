import pytest

from threadglass import ConflictError, Decision, InputError

from ..support.fake_ollama import Gate, call, text_of
from ..support.reading import results, texts

YES, NO = Decision(action="approve"), Decision(action="decline", reason="Too cold there.")


@pytest.fixture
def waiting(thread, ollama):
    thread.configure(tools={"get_weather": "ask"})
    calls = [call("get_weather", place=place) for place in ("Oslo", "Springfield")]
    ollama.will(call("calculate", expression="1+1"), *calls)
    assert thread.send("weather?").ending == "waiting"
    return thread.approvals.waiting()


def test_only_the_approved_call_runs_and_only_once(thread, waiting, weather, ollama):
    oslo, springfield = (call["id"] for call in waiting.calls)
    assert results(thread) == weather.forecasts == []
    with pytest.raises(InputError):
        thread.approvals.answer(waiting.id, {oslo: YES})
    assert (
        thread.approvals.answer(waiting.id, {springfield: YES, oslo: NO}).result().ending
        == "complete"
    )
    assert [result.status for result in results(thread)] == ["success", "error", "success"]
    assert [query["latitude"] for query in weather.forecasts] == ["37.2"]
    assert "Too cold there." in text_of(ollama.chats[-1])
    with pytest.raises(ConflictError):
        thread.approvals.answer_all(waiting, YES)
    assert len(thread.timeline.turns()[0]) == 1


def test_edited_arguments_are_what_runs_and_what_the_model_reads(thread, waiting, weather, ollama):
    thread.approvals.answer_all(
        waiting, Decision(action="approve", arguments={"place": "Las Vegas"})
    ).result()
    assert [query["latitude"] for query in weather.forecasts] == ["35.6"]
    assert "Oslo" not in text_of(ollama.chats[-1])


def test_typing_on_after_a_restart_runs_nothing(
    workspace, waiting, open_workspace, ollama, weather
):
    workspace.close()
    thread = open_workspace().user("alice").thread("user-session-1")
    assert thread.approvals.waiting() == waiting
    ollama.will(call("get_weather", place="Las Vegas"))
    thread.send("never mind")
    with pytest.raises(ConflictError):  # the old tab must not approve the new request either
        thread.approvals.answer_all(waiting, YES)
    assert [result.status for result in results(thread)] == ["error"] * 3
    assert weather.forecasts == []
    assert thread.approvals.waiting().calls[0]["args"] == {"place": "Las Vegas"}


def test_a_no_counts_even_if_the_policy_changed_meanwhile(thread, waiting, weather):
    thread.configure(tools={})
    thread.approvals.answer_all(waiting, NO).result()
    assert weather.forecasts == []


def test_an_approval_waits_on_its_own_branch(thread, waiting, weather):
    thread.branches.regenerate().result()
    assert thread.approvals.waiting() is None
    [choices] = thread.branches.alternatives().values()
    thread.branches.switch(choices.turns[0])
    thread.approvals.answer_all(thread.approvals.waiting(), YES).result()
    assert len(weather.forecasts) == 2

    # A yes is for one run: going on from just after it asks again.
    asked = next(step for step in thread.checkpoints() if step.next == "tools")
    assert thread.branches.resume(asked.id).result().ending == "waiting"
    thread.approvals.answer_all(thread.approvals.waiting(), NO).result()
    assert [result.status for result in results(thread)] == ["success", "error", "error"]


def test_forgetting_asks_by_default_and_off_withholds_a_tool(alice, thread, ollama):
    alice.memories.add("I live in Bern")
    thread.configure(tools={"calculate": "off"})
    ollama.will(call("forget", fact="I live in Bern"))
    thread.send("Forget where I live")
    assert "calculate" not in str(ollama.chats[0]["tools"])
    assert len(alice.memories.list()) == 1
    thread.approvals.answer_all(thread.approvals.waiting(), YES).result()
    assert alice.memories.list() == []
    with pytest.raises(InputError, match="no tool called forgte"):
        thread.configure(tools={"forgte": "run"})


def test_a_declined_fact_is_not_learned_another_way(workspace, alice, thread, ollama):
    thread.configure(tools={"remember": "ask"})
    ollama.will(call("remember", fact="I keep bees"))
    ollama.knows("I keep bees")
    thread.send("I keep bees")
    workspace.wait()
    thread.approvals.answer_all(thread.approvals.waiting(), NO).result()
    workspace.wait()
    assert texts(alice.memories.list()) == []


@pytest.mark.parametrize("then", ["approve", "send", "clear"])
def test_a_message_sent_before_an_approval_waits_for_it(
    then, workspace, thread, ollama, open_workspace
):
    thread.memories.add("I like tea")
    ollama.will(gate := Gate(), call("forget", fact="I like tea"))
    thread.start("forget it")
    queued = [thread.start(text) for text in ("second", "third")]
    gate.set()
    assert [run.result().ending for run in queued] == ["waiting"] * 2

    elsewhere = open_workspace()
    thread = elsewhere.user("alice").thread(thread.id)
    waiting = thread.checkpoints(1)[0].turn
    thread.branches.regenerate().result()  # another branch does not take them along
    assert texts(thread.messages()) == ["forget it", "You said: forget it"]
    thread.branches.switch(waiting)
    assert texts(thread.approvals.held_back()) == ["second", "third"]
    if then == "approve":
        thread.approvals.answer_all(thread.approvals.waiting(), Decision(action="approve"))
    elif then == "send":
        thread.send("fourth")
    else:
        thread.clear()
    elsewhere.wait()
    asked = {"approve": ["second", "third"], "send": ["second", "third", "fourth"], "clear": []}[
        then
    ]
    turns = [text for question in asked for text in (question, f"You said: {question}")]
    assert texts(thread.messages())[-len(turns) :] == turns
    assert (thread.approvals.held_back(), bool(thread.memories.list())) == ([], then != "approve")
