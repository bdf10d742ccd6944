"""Against a real llama-server from conda-forge, with the model that calls tools."""

import subprocess
from contextlib import closing, suppress

import httpx
import pytest

from threadglass import ModelError
from threadglass.agent.isolation.check import check_app
from threadglass.agent.isolation.scenario import read_scenario
from threadglass.agent.lessons.attempt import Attempt
from threadglass.agent.lessons.lesson import all_lessons
from threadglass.agent.prompts import window

from ..support.http import eventually, free_port
from ..support.postgres import from_conda_forge
from ..support.reading import results, texts, wait_for_words
from ..support.tool_model import tool_model_file
from ..test_package import SCENARIO
from .test_ollama import offering

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900), pytest.mark.xdist_group("real")]
KEY = "sk-marzipan"


@pytest.fixture(scope="module")
def llama_server(downloads):
    program = downloads / "llama.cpp/bin/llama-server"
    if not program.exists():
        from_conda_forge("llama.cpp >=9000 cpu*", program.parents[1], downloads / "packages")
    url = f"http://127.0.0.1:{(port := free_port())}"
    options = f"--alias Granite --port {port} -c 2048 -np 1 -t 1 --jinja --api-key {KEY}"

    def is_ready():
        with suppress(httpx.TransportError):
            return httpx.get(f"{url}/health", trust_env=False).is_success

    command = [program, "-m", tool_model_file(downloads), *options.split()]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            eventually(is_ready, 120)
            yield url
        finally:
            process.kill()


@pytest.fixture
def workspace(llama_server, open_workspace):
    return open_workspace(api_url=llama_server, api_key=KEY, ollama_model="api:Granite")


def test_it_streams_calls_a_tool_learns_and_stops(workspace, alice):
    model = workspace.models.refresh().models["api:Granite"]
    assert (model.tools, model.thinking, model.window) == (True, False, 2048)
    thread = offering(alice, "sums", calculate="run")
    thread.send("Use your calculator: what is 4534*21345?")
    assert "96778230" in results(thread)[0].text
    assert thread.messages()[-1].usage_metadata["input_tokens"] > 100
    assert thread.inspector.request(thread.messages()[-1].id).exact

    story = offering(alice, "story")
    wait_for_words(run := story.start("Tell me a long story."), 2)
    run.stop()
    assert run.result().ending == "stopped"
    facts = ["My name is Alice.", "I work as a nurse.", "I have a dog called Rex."]
    for fact in facts:
        offering(alice, fact, remember="run").send(fact)
        workspace.wait()
    assert workspace.learner.failures == 0
    assert {*facts} >= {*texts(alice.memories.list())} != set()  # so small a model misses some


def test_a_wrong_key_and_an_overfull_window(llama_server, open_workspace, alice, monkeypatch):
    wrong = open_workspace(api_url=llama_server, api_key="other", ollama_model="api:Granite")
    with pytest.raises(ModelError, match="refused the key"):
        wrong.user("bob").thread().send("Hello")
    monkeypatch.setattr(window.Budget, "fits", lambda *_: True)
    monkeypatch.setattr(window.Budget, "real", lambda *_: 100)
    with pytest.raises(ModelError, match="does not fit the model's window"):
        alice.thread().send("word " * 2500)


def test_a_lesson_and_the_lab(workspace):
    with closing(Attempt(all_lessons()["tools"], workspace.settings)) as attempt:
        assert attempt.run(0, "").answer == "(1, 0)"
    report = check_app(workspace.settings, scenarios=[read_scenario("s.toml", SCENARIO.encode())])
    assert (report.exit_code, report.model) == (0, "api:Granite")
