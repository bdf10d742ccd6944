"""A server that speaks OpenAI's API. tests/real/test_llama_server.py has a real one."""

import logging

import pytest

from threadglass import InputError, ModelError, Thought, Token, to_json
from threadglass.agent.models.openai_api import provider
from threadglass.agent.settings import load_settings

from ..cli.test_commands import run  # noqa: F401
from ..support.fake_api import FakeApi, refusal
from ..support.fake_ollama import Gate
from ..support.http import eventually, free_port
from ..support.reading import results, texts, wait_for_words

KEY, MODEL = "sk-marzipan-0123", "api:Big/Model"


@pytest.fixture
def api(monkeypatch):
    with FakeApi() as server:
        monkeypatch.setenv("THREADGLASS_API_URL", server.url)
        monkeypatch.setenv("THREADGLASS_API_KEY", KEY)
        yield server


@pytest.fixture
def workspace(api, open_workspace):
    return open_workspace(ollama_model=MODEL)


def piece(arguments, **first):
    return {"tool_calls": [{"index": 0, "function": {"arguments": arguments, **first}, "id": "c"}]}


def test_tools_and_thinking_stream_and_the_inspector_shows_what_was_sent(thread, api, ollama):
    api.will({"reasoning": "Hm."}, piece('{"expres', name="calculate"), piece('sion": "6*7"}'))
    api.will({"reasoning_content": "So."}, "It is", " 42.")
    events = [*thread.stream("6*7?")]
    assert [e for e in events if isinstance(e, Token | Thought)] == [
        *map(Thought, ["Hm.", "So."]),
        *map(Token, ["It is", " 42."]),
    ]
    assert texts(results(thread)) == ["6*7 = 42"]
    *_, asked, answered = api.chats[-1]["messages"]
    assert answered["tool_call_id"] == asked["tool_calls"][0]["id"]
    assert thread.inspector.request(thread.messages()[-1].id).body == api.chats[-1]
    assert ollama.chats == []


def test_a_call_that_was_cut_off_is_not_run(thread, api):
    api.will(piece('{"fact": "I am not', name="remember"), ("length",))
    with pytest.raises(ModelError):
        thread.send("Remember that I am not vegetarian")
    assert results(thread) == []


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ([refusal(401, f"Incorrect key {KEY[:9]}***")], "refused the key in THREADGLASS_API_KEY"),
        ([refusal(429, "Slow down", **{"Retry-After": 7})], "too many requests.* in 7 seconds"),
        ([refusal(400, "The prompt is too long")], "does not fit the model's window"),
        ([refusal(500, f"Crashed on Bearer {KEY}")], r"reported: Crashed on Bearer \[the key\]"),
        ([refusal(307, "", Location="/elsewhere")], "Check THREADGLASS_API_URL"),
        (["Half", {"error": {"message": f"Lost {KEY}"}}], "reported: Lost"),
        (["I will.", piece("not json", name="remember")], "tool call that cannot be read"),
        ([refusal(403, "Flagged by moderation")], "reported: Flagged by moderation"),
        (["Half", ("hang up",)], "broke the connection off"),
    ],
)
def test_a_fault_is_named_and_the_key_is_nowhere(script, words, thread, api, home, caplog):
    caplog.set_level(logging.DEBUG)
    api.will(*script)
    with pytest.raises(ModelError, match=words) as raised:
        thread.send("hello")
    assert len(api.chats) == 1
    assert thread.retry().result().text == "Heard: hello"
    stored = b"".join(file.read_bytes() for file in home.glob("*.db*")).decode("latin-1")
    ours = " ".join(r.getMessage() for r in caplog.records if r.levelno > logging.DEBUG)
    assert KEY[:9] not in f"{raised.value}{stored}{ours}{to_json(thread)}{load_settings()}"
    assert api.headers[-1]["authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize(
    ("reason", "is_mended"),
    [
        ("This model's maximum context length is 4096 tokens.", lambda r: r["max_tokens"] < 4096),
        ('"auto" tool choice requires --enable-auto-tool-choice', lambda r: "tools" not in r),
        ("Unsupported parameter: 'max_tokens'", lambda r: "max_completion_tokens" in r),
        ("Unsupported value: 'temperature'", lambda r: "temperature" not in r),
    ],
)
def test_the_next_request_allows_for_a_refusal(reason, is_mended, thread, api):
    api.will(refusal(400, reason))
    with pytest.raises(ModelError, match="Try again"):
        thread.send("hello")
    thread.retry().result()
    assert [*map(is_mended, api.chats)] == [False, True]
    assert thread.inspector.request(thread.messages()[-1].id).body == api.chats[-1]


def test_stop_closes_the_connection(thread, api):
    api.will("So far", Gate())
    wait_for_words(started := thread.start("hello"), 1)
    started.stop()
    assert (started.result().text, eventually(lambda: api.hang_ups)) == ("So far", 1)


def test_each_servers_own_facts_are_read(api, open_workspace):
    api.models = [
        {"id": "v", "owned_by": "vllm", "max_model_len": 3000},
        {"id": "studio", "owned_by": "organization_owner"},
        {"id": "bge", "owned_by": "organization_owner"},
    ]
    facts = [{"id": "studio", "loaded_context_length": 4096}, {"id": "bge", "type": "embeddings"}]
    api.routes["/api/v0/models"] = {"data": facts}
    workspace = open_workspace(ollama_model="api:v")
    models = workspace.models.refresh().models
    assert {name: m.window for name, m in models.items()} == {
        **{"qwen3": 8192, "plain": 8192, "api:v": 3000, "api:studio": 4096}
    }
    workspace.user("a").thread().send("hi")
    assert api.chats[0]["chat_template_kwargs"] == {"enable_thinking": False}


def test_openais_variables_switch_nothing_on(api, open_workspace, monkeypatch, ollama):
    for name in ("API_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "liquorice")
    monkeypatch.setenv("OPENAI_BASE_URL", api.url)
    monkeypatch.delenv("THREADGLASS_API_KEY")
    open_workspace(ollama_model=MODEL).user("a").thread("t").send("hi")
    assert "liquorice" not in str(api.headers)

    monkeypatch.delenv("THREADGLASS_API_URL")
    workspace, asked = open_workspace(), len(api.headers)
    assert [*workspace.models.refresh().models] == ["qwen3", "plain"]
    thread = workspace.user("a").thread("t")
    assert thread.inspector.request(thread.messages()[-1].id).body == api.chats[0]
    with pytest.raises(ModelError, match="needs THREADGLASS_API_URL"):
        thread.send("again")
    assert ollama.chats == []
    assert len(api.chats) == 1 <= asked


def test_commands_work_without_ollama(api, run, monkeypatch):  # noqa: F811
    monkeypatch.setenv("OLLAMA_BASE_URL", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setattr(provider, "is_loopback", lambda _: False)
    assert f"choose {MODEL}" in run("chat", "hi")[2]
    code, out, _ = run("doctor")
    assert (code, "chats and memories go there" in out, f"{MODEL} (tools" in out) == (0, True, True)
    code, out, err = run("chat", "hi", "--model", "Big/Model")
    assert (code, out, "chats and memories go there" in err) == (0, "Heard: hi\n", True)
    monkeypatch.setenv("THREADGLASS_API_URL", f"127.0.0.1:{free_port()}")
    code, out, _ = run("doctor")
    assert (code, "cannot be reached" in out) == (1, True)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("localhost:1234", "http://localhost:1234/v1"),
        ("http://0.0.0.0:8000/v1/", "http://127.0.0.1:8000/v1"),
        ("https://a.example/api/v1/chat/completions", "https://a.example/api/v1"),
    ],
)
def test_an_address_as_people_type_it(typed, meant):
    assert load_settings(api_url=typed).api_url == meant


@pytest.mark.parametrize("given", [{"api_url": "http://me:plum@host"}, {"api_key": "plum\nplum"}])
def test_a_bad_secret_is_not_repeated(given):
    with pytest.raises(InputError, match="THREADGLASS_API_") as raised:
        load_settings(**given)
    assert "plum" not in str(raised.value)
