import pytest

from agent.errors import ModelError
from agent.models.server import LocalServer
from agent.models.setup import set_up
from agent.models.thinking import split_thinking
from agent.settings import load_settings

from ..support.fake_ollama import Gate
from ..support.http import eventually


def test_the_survey_lists_local_chat_models_with_their_abilities(workspace):
    found = [(m.name, m.tools, m.thinking) for m in workspace.models.look().models]
    assert found == [("qwen3", True, True), ("plain", False, False)]


def test_warming_uses_the_window_of_the_chat(workspace, thread, ollama):
    workspace.models.warm("qwen3")
    thread.send("hi")
    [load] = eventually(lambda: ollama.loads)
    assert load["options"]["num_ctx"] == ollama.chats[0]["options"]["num_ctx"]


def test_a_pull_sums_its_layers_and_happens_once():
    server, seen = LocalServer(load_settings()), []
    for _ in range(2):
        assert set_up(server, "qwen3:1.7b", seen.append) == "qwen3:1.7b"
    assert [(p.done, p.total) for p in seen] == [(1e6, 4e6), (1e6, 5e6), (1e6, 5e6)]


@pytest.mark.parametrize(
    ("source", "script", "cause"),
    [
        ("nope", [{"error": "file does not exist"}], "file does not exist"),
        ("nope", [{"status": "pulling"}], "broke off"),
        ("hf:no-owner", [], "hf:OWNER/NAME"),
        ("./no-such-folder", [], "no folder"),
        ("./.ci", [], "no .safetensors"),
    ],
)
def test_a_failed_set_up_names_its_cause(ollama, source, script, cause):
    ollama.pull_script = script
    with pytest.raises(ModelError, match=cause):
        set_up(LocalServer(load_settings()), source, lambda _: None)


def test_a_download_can_be_cancelled(workspace, ollama):
    ollama.pull_script.insert(1, gate := Gate())
    workspace.models.set_up("tiny")
    job = workspace.models.job
    eventually(lambda: job.progress.total)
    job.cancel()
    gate.set()
    eventually(lambda: not job.running)
    assert (job.result, job.problem) == (None, None)


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("Let me see.</think>\n\nFour.", ("Let me see.", "Four.")),
        ("<think>Hm</think>Four.", ("Hm", "Four.")),
        ("Use `</think>` there.", ("", "Use `</think>` there.")),
        ("It writes <think>x</think> first.", ("", "It writes <think>x</think> first.")),
        ("```\n</think>\n```", ("", "```\n</think>\n```")),
    ],
)
def test_reasoning_in_the_reply_is_set_apart(text, parts):
    assert split_thinking(text) == parts
