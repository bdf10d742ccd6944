import time

import pytest

from threadglass import ToolAnswered, ToolCalled
from threadglass.agent.background.stop_signal import StoppedError
from threadglass.agent.graph import MAX_TOOL_ROUNDS

from ..support.fake_ollama import Gate, call, text_of
from ..support.http import eventually
from ..support.reading import results, texts


def test_two_calls_at_once_both_run(thread, ollama, caplog):
    ollama.will(
        "Let me see.", call("calculate", expression="6*7"), call("get_weather", place="Oslo")
    )
    events = [e for e in thread.stream("both") if isinstance(e, ToolCalled | ToolAnswered)]
    assert [type(event) for event in events] == [ToolCalled, ToolAnswered] * 2
    calling, *answers = ollama.chats[-1]["messages"][2:]
    assert not calling.get("content")
    assert [answer["content"][:15] for answer in answers] == ["6*7 = 42", "Weather in Oslo"]
    assert not caplog.records


def test_a_fresh_result_is_reused_in_its_own_thread_only(
    alice, thread, ollama, weather, monkeypatch
):
    def ask(thread, place):
        ollama.will(call("get_weather", place=place))
        thread.send("weather?")
        return results(thread)[-1].response_metadata.get("reused", False), len(weather.forecasts)

    assert ask(thread, "Oslo") == (False, 1)
    assert ask(alice.thread("other"), "Oslo") == (False, 2)
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + 400)
    assert ask(thread, " oslo") == (True, 2)
    monkeypatch.setattr(time, "time", lambda: now() + 800)
    assert ask(thread, "Oslo") == (False, 3)


def test_a_failure_is_not_reused(thread, ollama, weather):
    for weather.override in (("busy", 503), None):
        ollama.will(call("get_weather", place="Oslo"))
        thread.send("weather?")
    assert [result.status for result in results(thread)] == ["error", "success"]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (call("launch"), "no tool called launch"),
        (call("calculate"), "expression"),
        (call("calculate", expression="[1, 2]"), "Cannot calculate [1, 2]"),
        (call("remember", fact=" "), "cannot be empty"),
        (call("remember"), "fact"),
        (call("forget", fact="my name"), "Nothing was forgotten"),
    ],
)
def test_a_bad_call_gets_an_error_as_its_result(thread, ollama, bad, cause):
    thread.configure(tools={"forget": "run"})
    ollama.will(bad)
    assert thread.send("go").ending == "complete"
    assert cause in ollama.chats[-1]["messages"][-1]["content"]


def test_endless_tool_calls_are_capped(alice, thread, ollama):
    ollama.knows("I like tea")
    ollama.otherwise = lambda _: [call("remember", fact="I like tea")]
    assert thread.send("I like tea").ending == "tool_limit"
    assert len(results(thread)) == MAX_TOOL_ROUNDS
    assert texts(alice.memories.list()) == ["I like tea"]


def test_stop_reaches_a_slow_tool(thread, ollama, weather):
    asked = []
    weather.handle = lambda exchange, _: asked.append(1) or exchange.hold(Gate())
    ollama.will(call("get_weather", place="Oslo"))
    run = thread.start("weather?")
    eventually(lambda: asked)
    run.stop()
    with pytest.raises(StoppedError):
        run.result()
    assert "stopped" in results(thread)[0].text


def test_the_model_cannot_choose_whose_memory(workspace, alice, thread, ollama):
    ollama.will(call("remember", fact="I like tea", user="bob", circumstances="x"))
    ollama.knows("I like tea")
    thread.send("I like tea")
    assert texts(alice.memories.list()) == ["I like tea"]
    assert workspace.user("bob").memories.list() == []
    schema = ollama.chats[0]["tools"][2]["function"]["parameters"]
    assert list(schema["properties"]) == ["fact"]


def test_forget_deletes_one_memory_and_never_guesses(workspace, alice, thread, ollama):
    for fact in ("My cat is Marzipan", "My cat likes tuna", "I live in Bern"):
        alice.memories.add(fact)
    thread.configure(tools={"forget": "run"})
    workspace.knowledge().add("The office is in Basel")
    ollama.meanings = {"my name": "I live in Bern", "the user lives in Bern": "I live in Bern"}
    for words in ("my cat", "my name", "The office is in Basel", "the user lives in Bern"):
        ollama.will(call("forget", fact=words))
        thread.send("Forget it")
    assert [result.status for result in results(thread)] == ["error"] * 3 + ["success"]
    assert texts(alice.memories.list()) == ["My cat likes tuna", "My cat is Marzipan"]
    assert "Bern" not in text_of(ollama.chats[-1])


@pytest.mark.parametrize("remove", ["delete", "erase"])
def test_a_deleted_memory_does_not_come_back(workspace, alice, thread, ollama, remove):
    ollama.will(call("remember", fact="The user resides in Bern"))
    ollama.knows("Bern is my home", "I do reside in Bern, so remember that")
    thread.send("Bern is my home")
    getattr(alice.memories, remove)(alice.memories.list()[0].key)

    thread.send("Hello")
    assert "resides" not in text_of(ollama.chats[-1])
    ollama.will(call("remember", fact="Their home is Bern"))
    thread.send("What next?")
    ollama.will(call("remember", fact="Lives in Bern"))
    thread.retry().result()
    workspace.wait()
    assert alice.memories.list() == alice.memories.list(status="proposed") == []

    ollama.will(call("remember", fact="The user resides in Bern"))
    thread.send("I do reside in Bern, so remember that")
    assert len(alice.memories.list()) == 1


@pytest.mark.parametrize("source", ["erased", "deleted", "memory off", "tool"])
def test_remember_takes_nothing_from_a_barred_source(alice, thread, ollama, source):
    if source == "memory off":
        thread.configure(memory=False)
        thread.send("I live in Oslo")
        thread.configure(memory=True)
    elif source == "tool":
        ollama.will(call("get_weather", place="Oslo"))
        thread.send("How is it outside?")
    else:
        memory = alice.memories.add("I live in Oslo")
        ollama.will("You live in Oslo.")
        thread.send("Where do I live?")
        (alice.memories.erase if source == "erased" else alice.memories.delete)(memory.key)
    for said in ("thanks", "Is Oslo a nice place to live?"):
        ollama.will(call("remember", fact="Home city is Oslo"))
        thread.send(said)
    assert alice.memories.list() == []


def test_my_name_is_not_my_dogs_name(open_workspace):
    alice = open_workspace(ollama_model="practice").user("alice")
    thread = alice.thread("t")
    thread.configure(tools={"forget": "run"})
    for text in ("My dog's name is Rex", "Forget my name", "My name is Bo", "Forget my name"):
        thread.send(text)
    assert texts(alice.memories.list()) == ["My dog's name is Rex"]
