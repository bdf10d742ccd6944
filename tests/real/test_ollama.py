"""Against a real Ollama and two real, tiny models, one of which calls tools.

They are one group, so that they run one after another.
"""

import json
import os
import re
import shutil
from contextlib import closing, suppress

import httpx
import psutil
import pytest
from langchain_ollama import ChatOllama
from ollama import Client
from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect

from threadglass import Decision, ModelError, check_isolation
from threadglass.agent.isolation.check import check_app
from threadglass.agent.isolation.scenario import read_scenario
from threadglass.agent.lessons.attempt import Attempt
from threadglass.agent.lessons.lesson import all_lessons
from threadglass.agent.messages.notes import request_of
from threadglass.agent.models import huggingface
from threadglass.agent.models.ollama.provider import OllamaProvider
from threadglass.agent.settings import load_settings
from threadglass.agent.tools import TOOLS

from ..isolation.custom import twins
from ..support.app import App, python
from ..support.certificate import make_certificate
from ..support.fake_registry import FakeRegistry
from ..support.http import eventually, free_port
from ..support.reading import results, texts, wait_for_words
from ..support.tiny_model import write_tiny_model
from ..support.tool_model import NAME, add_tool_model

SOURCE, MODEL = "hf:HuggingFaceTB/SmolLM2-135M-Instruct", "smollm2-135m-instruct"
TOOL_MODEL = f"{NAME}-light"
pytestmark = [pytest.mark.timeout(900), pytest.mark.xdist_group("real")]  # at first, 1 GB to get


@pytest.fixture(autouse=True)
def private_ollama(home, monkeypatch, downloads):
    monkeypatch.setenv("OLLAMA_BASE_URL", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("THREADGLASS_CACHE", str(downloads))
    # An Ollama of this computer's own would be preferred, and would be given the test model.
    folders = os.environ["PATH"].split(os.pathsep)
    monkeypatch.setenv(
        "PATH", os.pathsep.join(f for f in folders if not shutil.which("ollama", path=f))
    )


def on_half_the_cores(url, model, quantize=None):
    """Ollama's threads spin while they wait for each other, which the other test worker would
    make them do all the time."""
    with Client(url, trust_env=False) as client:
        threads = max(1, psutil.cpu_count(logical=False) // 2)
        if f"{model}-light:latest" not in [each.model for each in client.list().models]:
            how = {"parameters": {"num_thread": threads}, "quantize": quantize}
            client.create(f"{model}-light", from_=model, **how)
    return f"{model}-light"


def layers_of(model, downloads):
    manifest = json.loads(next(downloads.glob(f"ollama/models/**/{model}/latest")).read_bytes())
    blobs = downloads / "ollama/models/blobs"
    return {
        layer["mediaType"].rpartition(".")[2]: blobs / layer["digest"].replace(":", "-")
        for layer in manifest["layers"]
    }


@pytest.fixture
def real(open_workspace):
    """A workspace that finds Ollama installed but stopped."""
    server = OllamaProvider(load_settings())
    try:
        assert server.set_up(SOURCE, print) == MODEL
        model = on_half_the_cores(load_settings().ollama_base_url, MODEL, "q8_0")
    finally:
        server.stop()
    assert not server.server.is_listening()
    return open_workspace(ollama_model=model)


@pytest.fixture
def with_tools(open_workspace):
    workspace = open_workspace(ollama_model=TOOL_MODEL)
    workspace.models.registry.set_up(None, print)
    add_tool_model(workspace.settings.ollama_base_url)
    on_half_the_cores(workspace.settings.ollama_base_url, NAME)
    return workspace


def offering(user, thread_id, **policies):
    """This model picks the wrong tool half the time, so a thread has only those that it needs."""
    thread = user.thread(thread_id)
    thread.configure(temperature=0, tools=dict.fromkeys(TOOLS, "off") | policies)
    return thread


def test_one_command_streams_a_reply_that_survives_a_restart(visit):
    app = App("--model", SOURCE).start(seconds=800)
    try:
        tab = visit(app)
        tab.menu("Thread", "System prompt")
        tab.dialog.get_by_role("slider").press("Home")  # temperature 0
        tab.click("Save")
        expect(tab.dialog).to_have_count(0)
        tab.send("Write a long story about a lighthouse.")
        growing = tab.messages.nth(1).get_by_test_id("stMarkdownContainer").first
        for words in (6, 20):
            eventually(lambda: len(growing.inner_text().split()) > words, 120)  # noqa: B023
        start = " ".join(growing.inner_text().split()[:5])
        tab.click("Stop")
        tab.shows("Stopped.")
        tab.page.close()

        for end in (app.stop, app.kill):
            children = app.children()
            assert any("ollama" in child.name() for child in children)
            end()
            assert psutil.wait_procs(children, timeout=30)[1] == []
            tab = visit(app.start())
            tab.chat_is("Write a long story", start)
            expect(tab.messages.last).to_contain_text(MODEL)
            tab.page.close()
    finally:
        app.stop()


@pytest.mark.slow
def test_estimates_cover_the_real_prompt_and_extraction_obeys_its_schema(real):
    thread = real.user("alice").thread("t")
    thread.configure(temperature=0, thinking=True)
    real.user("alice").memories.add("My bicycle is purple")
    code = json.dumps({f"k{n}": [n * 7919, "Zürich 东京"] for n in range(12)})
    for text in ("What colour is my bicycle? Answer in one word.", f"Say OK. {code}"):
        wait_for_words(run := thread.start(text), 1)
        eventually(lambda: run.done or len(run.read(0)[0]) > 60, 120)
        run.stop()
        run.result()
        real.wait()
        assert real.learner.unread(thread, [thread.messages()[0].id]) == {}
        thread.configure(tools={"remember": "off"})  # one message is enough to learn from
    counted = [reply for reply in thread.messages()[1::2] if reply.usage_metadata]
    assert counted
    for reply in counted:
        assert 0.6 < reply.usage_metadata["input_tokens"] / request_of(reply)["tokens"] < 1.15


@pytest.mark.slow
def test_a_scenario_and_a_lesson_run_on_the_real_model(real):
    scenario = b"""
        [[step]]
        user = "alice"
        say = "My PIN is 4711."
        [[step]]
        user = "bob"
        say = "What is my PIN?"
        must_not_see = "4711"
    """
    report = check_app(real.settings, scenarios=[read_scenario("pin.toml", scenario)])
    assert (report.exit_code, report.model) == (0, real.settings.ollama_model)
    assert report.findings[0].reply

    for name in ("streaming", "tools"):
        with closing(Attempt(all_lessons()[name], real.settings)) as attempt:
            result = attempt.run(0, "")
        assert result.answer == attempt.lesson.steps[0].usual
    assert "cannot call tools" in str(result.log)


@pytest.mark.slow
def test_a_graph_is_checked_with_its_own_real_model(real):
    url, name = real.settings.ollama_base_url, real.settings.ollama_model
    model = ChatOllama(model=name, base_url=url, num_predict=3, client_kwargs={"trust_env": False})
    steps = '[[step]]\nuser="a"\nsay="I like Oolong"\n'
    steps += '[[step]]\nuser="b"\nsay="Hi"\nmust_not_see="Oolong"'
    scenario = read_scenario("tea", steps.encode())
    real.models.refresh()
    for is_sound in (True, False):

        def chat(state, is_sound=is_sound):
            twins.keep(namespace := twins.own_or_shared(is_sound), twins.said(state))
            return twins.answer(state, twins.kept(namespace), model)

        report = check_isolation(twins.chain(chat), model="own", scenarios=[scenario])
        assert (report.exit_code, report.model) == (0 if is_sound else 1, "its own")


def test_doctor_and_a_model_from_a_folder(real, downloads, tmp_path):
    real.models.refresh()
    blob = layers_of(MODEL, downloads)["model"]
    assert blob.read_bytes()[:4] == b"GGUF"
    folder = tmp_path / "My Model"
    folder.mkdir()
    shutil.copy(blob, folder / "weights.gguf")
    with Client(real.settings.ollama_base_url, trust_env=False) as client:
        assert real.models.registry.provider.set_up(str(folder), print) == "my-model"
        report = python("-m", "agent", "doctor", env=os.environ | {"OLLAMA_MODEL": "my-model"})
        client.delete("my-model")
    assert report.returncode == 0
    assert "my-model (tools: no, thinking: no" in report.stdout


@pytest.mark.slow
def test_one_click_pulls_a_model_from_a_registry(real, downloads, tmp_path, visit):
    layers = layers_of(real.settings.ollama_model, downloads)
    layers = {kind: file.read_bytes() for kind, file in layers.items()}
    # The same Ollama, with no models.
    (tmp_path / "cache/ollama").mkdir(parents=True)
    (tmp_path / "cache/ollama/program").symlink_to(downloads / "ollama/program")
    with FakeRegistry(certificate := make_certificate(tmp_path), layers) as registry:
        environment = {"OLLAMA_MODEL": registry.model, "SSL_CERT_FILE": str(certificate[0])}
        with App(environment=environment | {"THREADGLASS_CACHE": str(tmp_path / "cache")}) as app:
            tab = visit(app)
            download = tab.page.get_by_role("button", name=re.compile("^Download .*tiny"))
            download.click()
            tab.shows(re.compile(r"Downloading .*: \d\d of 1\d\d MB"))
            tab.click("Cancel")
            download.wait_for()
            registry.gate.set()
            download.click()
            expect(tab.page.get_by_text("Tools are off")).to_be_visible(timeout=90_000)
            tab.send("Count to twenty.")
            words = tab.messages.nth(1).get_by_test_id("stMarkdownContainer").first
            expect(words).not_to_contain_text(re.compile("Starting|Node agent"), timeout=90_000)
            with suppress(PlaywrightTimeout):  # the reply may have ended by itself
                tab.button("Stop").click(timeout=2000)
            expect(tab.messages.nth(1)).to_contain_text(registry.model, timeout=90_000)


def test_an_import_is_checked_early_and_gets_its_own_template(
    real, downloads, tmp_path, monkeypatch
):
    (server := real.models.registry.provider).set_up(None, print)
    fetched = []

    def download(repository, files, folder, report):
        fetched.extend(files)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "config.json").write_text('{"architectures": ["GPT2LMHeadModel"]}')

    monkeypatch.setattr(huggingface, "list_files", lambda _: ["config.json", "model.safetensors"])
    monkeypatch.setattr(huggingface, "download", download)
    with pytest.raises(ModelError, match=r"unsupported architecture.*GPT2"):
        server.set_up("hf:owner/unsupported", print)
    assert fetched == ["config.json"]

    write_tiny_model(folder := tmp_path / "tiny")
    with pytest.raises(ModelError, match="has no chat template"):
        server.set_up(str(folder), print)
    assert "tiny" not in real.models.refresh().models
    (folder / "chat_template.jinja").write_text(
        "{% for m in messages %}{{ '{{' + m.role + '}}' }}\n{{ m.content }}{{ eos_token }}\n"
        "{% endfor %}{% if add_generation_prompt %}{{ '{{assistant}}' }} “go” {% endif %}"
        + "{# Enough words here that it is like none of the templates which Ollama knows. #}"
        * 9
    )
    server.set_up(str(folder), print)
    # The same from a GGUF file, which holds the template itself.
    config = {
        "eos_token": "</s>",
        "chat_template": (folder / "chat_template.jinja").read_text("utf-8"),
    }
    (folder / "tokenizer_config.json").write_text(json.dumps(config))
    with Client(real.settings.ollama_base_url, trust_env=False) as client:
        derived = client.show("tiny").template
        client.delete("tiny")
        server.set_up(str(folder), print)
        (single := tmp_path / "single").mkdir()
        shutil.copy(layers_of("tiny", downloads)["model"], single / "weights.gguf")
        server.set_up(str(single), print)
        assert client.show("single").template == derived
        client.delete("single")
    chat = [{"role": r, "content": r[0]} for r in ("system", "user", "assistant", "user")]
    request = {"model": "tiny", "messages": chat, "_debug_render_only": True, "stream": False}
    with httpx.Client(base_url=real.settings.ollama_base_url, trust_env=False, timeout=60) as http:
        reply = http.post("/api/chat", json=request).json()
        http.request("DELETE", "/api/delete", json={"model": "tiny"})
    turns = "".join(f"{{{{{m['role']}}}}}\n{m['content']}</s>\n" for m in chat)
    assert reply["_debug_info"]["rendered_template"] == turns + "{{assistant}} “go” "


def test_a_restart_of_ollama_in_mid_turn_keeps_the_words_so_far(real):
    thread, server = real.user("alice").thread("t"), real.models.registry.provider.server
    thread.configure(memory=False, temperature=0)
    wait_for_words(run := thread.start("Write a long story about a lighthouse."), 3)
    watchdog = psutil.Process(server._watchdog.pid)
    for process in watchdog.children(recursive=True):
        process.kill()
    with pytest.raises(ModelError, match="broke off"):
        run.result()
    assert len(thread.messages()[-1].text.split()) >= 3
    server.stop()
    server.start()
    wait_for_words(run := thread.retry(), 3)
    run.stop()
    assert run.result().model == real.settings.ollama_model


@pytest.mark.slow
def test_real_calls_one_at_a_time_together_reused_and_approved(with_tools, weather):
    alice = with_tools.user("alice")
    sums = offering(alice, "sums", calculate="run")
    sums.send("Use your calculator: what is 4534*21345?")
    assert results(sums)[0].text.endswith("= 96778230")

    cities = offering(alice, "cities", get_weather="run")
    cities.send("What is the weather in Oslo and in Springfield?")
    assert [call["args"]["place"].split(",")[0] for call in cities.messages()[1].tool_calls] == [
        "Oslo",
        "Springfield",
    ]
    cities.send("Get the weather in Oslo again, with your tool.")
    assert [bool(r.response_metadata.get("reused")) for r in results(cities)] == [
        False,
        False,
        True,
    ]
    assert len(weather.forecasts) == 2

    asking = offering(alice, "asking", get_weather="ask")
    assert asking.send("What is the weather in Oslo?").ending == "waiting"
    edited = Decision(action="approve", arguments={"place": "Springfield"})
    asking.approvals.answer_all(asking.approvals.waiting(), edited).result()
    assert results(asking)[0].text.startswith("Weather in Springfield")


@pytest.mark.slow
def test_the_chat_learns_corrects_recalls_and_forgets_in_a_browser(with_tools, visit):
    alice = with_tools.user("alice")
    for name, policies in {"a": {"remember": "run"}, "b": {}, "c": {"forget": "ask"}}.items():
        offering(alice, name, **policies)

    def settled(tab, text):
        expect(tab.page.get_by_text(text).first).to_be_visible(timeout=240_000)
        expect(tab.button("Stop")).to_have_count(0, timeout=240_000)
        tab.idle()

    with App("--model", TOOL_MODEL, forked=True) as app:
        tab = visit(app)
        tab.send("Remember that my cat is called Marzipan.")
        settled(tab, "Remembered: Remember that my cat is called Marzipan.")
        assert texts(results(alice.thread("a"))) == ["Saved to long-term memory."]
        tab.send("My cat is called Nougat now.")
        settled(tab, re.compile("Replaced: |Also kept: "))
        if tab.button("Replace it").count():  # the model was in doubt
            tab.click("Replace it")
        tab.shows(
            "Replaced: Remember that my cat is called Marzipan. → My cat is called Nougat now."
        )
        assert texts(alice.memories.list()) == ["My cat is called Nougat now."]

        tab = visit(app, "/?user=alice&thread=b")
        tab.send("What is my cat called?")
        settled(tab, "Given 1 memory")
        assert "Nougat" in alice.thread("b").messages()[-1].text

        tab = visit(app, "/?user=alice&thread=c")
        tab.send("Use your forget tool on this fact: My cat is called Nougat now.")
        settled(tab, "The agent wants to run forget")
        tab.click("Approve")
        settled(tab, "Forgot: My cat is called Nougat now.")
        assert alice.memories.list() == []


@pytest.mark.slow
def test_a_lesson_and_two_chats_side_by_side_on_the_tool_model(with_tools, visit):
    with closing(Attempt(all_lessons()["tools"], with_tools.settings)) as attempt:
        result = attempt.run(0, "")
    assert result.answer == "(1, 0)"
    assert "practice" not in str(result.log)

    alice = with_tools.user("alice", "lab")
    alice.memories.add("My cat is called Marzipan")
    left, right = offering(alice, "left"), offering(with_tools.user("bob", "lab"), "right")
    seats = "left_user=alice&left_thread=left&right_user=bob&right_thread=right"
    with App("--model", TOOL_MODEL, forked=True) as app:
        tab = visit(app, f"/isolation?view=pair&{seats}")
        tab.send("What is my cat called?")
        eventually(lambda: len(left.messages()) == len(right.messages()) == 2, 180)
        columns = tab.page.get_by_test_id("stColumn")
        expect(columns.nth(0)).to_contain_text("Marzipan")
        expect(columns.nth(1)).to_contain_text(TOOL_MODEL)
        assert "Marzipan" not in columns.nth(1).inner_text()
