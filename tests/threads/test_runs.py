"""A turn belongs to the process: stopping, queueing, failing and deleting."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from threadglass import InputError, ModelError, NotFoundError, Reply, Step, Thought, Token
from threadglass.agent.background.stop_signal import StoppedError
from threadglass.agent.messages.notes import ending_of

from ..support.app import ROOT, python
from ..support.fake_ollama import Gate, call, fault, text_of, thought
from ..support.http import eventually, free_port
from ..support.reading import texts, wait_for_words


def test_a_turn_streams_and_can_be_replayed(thread, ollama):
    thread.configure(thinking=True)
    ollama.will(thought("Hmm."), "Hello there")
    run = thread.start("hi")
    events = [Step("agent"), Thought("Hmm."), Token("Hello"), Token(" there")]
    assert list(run) == list(run) == [*events, Reply("Hello there", "qwen3", "complete")]
    assert thread.messages()[-1].additional_kwargs == {"reasoning_content": "Hmm."}


def test_an_abandoned_stream_finishes_and_is_kept(thread, ollama):
    ollama.will("one two", gate := Gate(), " three")
    wait_for_words(thread.stream("first"), 2)
    second = thread.start("second")
    gate.set()
    second.result()
    assert texts(thread.messages()) == ["first", "one two three", "second", "You said: second"]


def test_stop_keeps_the_words_so_far_across_a_restart(workspace, thread, ollama, open_workspace):
    ollama.will("one two three four five", Gate(), " six")
    run = thread.start("count")
    wait_for_words(run, 5)
    thread.stop()
    assert run.result().ending == "stopped"
    thread.send("again")
    workspace.close()
    messages = open_workspace().user("alice").thread(thread.id).messages()
    assert texts(messages) == ["count", "one two three four five", "again", "You said: again"]
    assert ending_of(messages[1]) == "stopped"


def test_stop_before_the_first_token_drops_the_connection(thread, ollama):
    ollama.will(Gate(), "never")
    run = thread.start("first")
    eventually(lambda: ollama.chats)
    run.stop()
    thread.send("second")
    with pytest.raises(StoppedError):
        run.result()
    eventually(lambda: ollama.hang_ups)
    assert texts(thread.messages()) == ["first", "second", "You said: second"]


def test_simultaneous_sends_from_two_workspaces_lose_and_double_nothing(open_workspace):
    users = [open_workspace().user("alice") for _ in range(2)]
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda n: users[n % 2].thread("t").send(f"m{n}"), range(8)))
    assert texts(replies) == [f"You said: m{n}" for n in range(8)]
    said = texts(users[0].thread("t").messages())
    assert sorted(said[::2]) == [f"m{n}" for n in range(8)]
    assert said[1::2] == [f"You said: {question}" for question in said[::2]]


@pytest.mark.parametrize(
    ("script", "cause", "kept"),
    [
        ([], "empty reply", []),
        ([fault("no done")], "broke off", []),
        ([fault(500)], "the runner crashed", []),
        (["half a", fault("no done")], "broke off", ["half a"]),
        (["half a", fault("hang up")], "connection", ["half a"]),
        (["half a", fault("error line")], "out of memory", ["half a"]),
        ([{"tool_calls": [{"function": {"name": 1}}]}], "cannot be read", []),
    ],
)
def test_a_failed_reply_names_its_cause_and_can_be_retried(thread, ollama, script, cause, kept):
    thread.send("first")
    ollama.will(*script)
    with pytest.raises(ModelError, match=cause):
        thread.send("second")
    assert texts(thread.messages())[2:] == ["second", *kept]
    thread.retry().result()
    assert texts(thread.messages())[2:] == ["second", "You said: second"]


def test_a_reply_that_fills_the_window_is_marked(thread, ollama):
    ollama.will("on and on", fault("length"))
    assert thread.send("go").ending == "length"


def test_a_silent_server_times_out_and_other_threads_go_on(open_workspace, ollama):
    alice = open_workspace(timeout=3).user("alice")
    ollama.will(Gate())
    stuck = alice.thread("stuck").start("hello?")
    eventually(lambda: ollama.chats)
    assert alice.thread("other").send("hi").text == "You said: hi"
    with pytest.raises(ModelError, match="silent"):
        stuck.result()


@pytest.mark.parametrize("broken", ["address", "model"])
def test_nothing_falls_back_to_the_practice_model(open_workspace, broken):
    wrong = {
        "address": {"ollama_base_url": f":{free_port()}"},
        "model": {"ollama_model": "qwen3:4b"},
    }
    workspace = open_workspace(**wrong[broken])
    workspace.models.registry.provider.start_once = lambda: None  # this computer may have an Ollama
    thread = workspace.user("alice").thread("t")
    with pytest.raises(ModelError, match=r"Cannot reach|qwen3:4b is not installed"):
        thread.send("My name is Alice")
    assert texts(thread.messages()) == ["My name is Alice"]
    thread.configure(model="practice")
    assert thread.retry().result().model == "practice"


def test_a_model_without_tools_or_thinking_takes_over_mid_thread(thread, ollama):
    thread.configure(thinking=True)
    ollama.will(call("calculate", expression="6*7"))
    ollama.will("It is 42.")
    thread.send("6*7?")
    thread.configure(model="plain")
    assert thread.send("thanks").model == "plain"
    request = ollama.chats[-1]
    assert (request["think"], request["tools"]) == (False, [])
    assert [m["role"] for m in request["messages"]] == ["system", "user", "assistant", "user"]
    assert "It is 42." in text_of(request)


def test_options_reach_the_request_of_their_own_thread_only(alice, thread, ollama):
    thread.configure(system_prompt="Speak like a pirate.", temperature=0.1)
    thread.send("hi")
    alice.thread("other").send("hi")
    tuned, usual = ollama.chats
    assert tuned["messages"][0]["content"] == "Speak like a pirate."
    assert "pirate" not in text_of(usual)
    assert [r["options"]["temperature"] for r in ollama.chats] == [0.1, 0.7]
    assert [(r["options"]["num_ctx"], r["think"]) for r in ollama.chats] == [(8192, False)] * 2
    with pytest.raises(InputError, match="temperature"):
        thread.configure(temperature=9)


def test_a_thread_deleted_while_answering_stays_deleted(workspace, alice, thread, ollama, sql):
    thread.configure(system_prompt="A secret prompt")
    ollama.will("one two", Gate())
    wait_for_words(thread.start("first"), 2)
    waiting = thread.start("second")
    thread.delete()
    with pytest.raises(NotFoundError):
        waiting.result()
    workspace.wait()
    assert alice.threads() == thread.messages() == alice.search_threads("first") == []
    for table in ("checkpoints", "writes", "steps", "said", "parts", "unlearned"):
        assert sql(f"SELECT * FROM {table}") == []


def test_retry_pressed_twice_is_one_retry(thread, ollama):
    thread.send("hi")
    ollama.will(gate := Gate(), "again")
    assert thread.retry() is thread.retry()
    gate.set()


def test_closing_waits_for_the_turn_and_leaves_no_thread_behind(open_workspace):
    def ours():
        return {t for t in threading.enumerate() if not t.daemon or t.name == "runs"}

    before = ours()
    with open_workspace() as workspace:
        workspace.user("alice").thread("t").start("hi")
    eventually(lambda: ours() <= before)
    assert len(open_workspace().user("alice").thread("t").messages()) == 2


def test_a_proxy_or_tracing_setting_captures_nothing(monkeypatch, weather):
    caught = []
    weather.handle = lambda exchange, _: caught.append(exchange.path) or exchange.reply({})
    for name in ("HTTP_PROXY", "ALL_PROXY", "LANGSMITH_ENDPOINT"):
        monkeypatch.setenv(name, weather.url)
    monkeypatch.setenv("LANGSMITH_TRACING", "true")
    monkeypatch.delenv("NO_PROXY", raising=False)
    script = "from agent.workspace import Workspace as W\nwith W.open() as w:\n"
    script += " t = w.user('a').thread('t'); print(t.send('hi').text); t.fork('f')"
    assert python("-c", script).stdout == "You said: hi\n"
    assert caught == []


def test_a_script_that_never_closes_its_workspace_still_saves_the_reply_so_far(
    ollama, open_workspace
):
    ollama.will("so far", Gate())
    script = (
        "from agent.workspace import Workspace\n"
        "events = Workspace.open().user('alice').thread('t').stream('hello')\n"
        "next(event for event in events if getattr(event, 'text', '') == ' far')"
    )
    result = python("-c", script)
    assert (result.returncode, result.stderr) == (0, "")
    assert texts(open_workspace().user("alice").thread("t").messages()) == ["hello", "so far"]


def test_a_thread_keeps_the_default_model_that_it_began_with(open_workspace):
    with open_workspace() as before:
        before.user("alice").thread("t").send("one")
    thread = open_workspace(ollama_model="plain").user("alice").thread("t")
    assert thread.branches.regenerate(model="practice").result().model == "practice"
    assert thread.send("two").model == thread.model == "qwen3"


def test_a_chat_that_is_told_to_end_saves_the_words_so_far(ollama, alice):
    ollama.will("so far", Gate())
    command = [sys.executable, "-m", "agent", "chat", "hello", "--user", "alice", "--thread", "t"]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE) as chat:
        assert chat.stdout.read(6) == b"so far"
        chat.terminate()
    assert texts(alice.thread("t").messages()) == ["hello", "so far"]


def test_clearing_keeps_only_a_title_that_was_typed(alice):
    for name, title in (("plain", ""), ("named", "My trip")):
        thread = alice.thread(name)
        thread.send("a secret")
        if title:
            thread.rename(title)
        for each in (thread.fork(f"{name} fork"), thread):
            each.clear()
            assert each.title == title


def test_a_thread_that_is_deleted_while_it_is_read_is_not_damaged(workspace, thread):
    thread.send("one")
    record = thread.record()
    workspace.tables.threads.hide(record)  # as another process would, half way through
    workspace.checkpointer.delete_thread(record.key)
    with pytest.raises(NotFoundError, match="cleared or deleted"):
        workspace.loop.call(workspace.reader.snapshot(record, record.head))
