import pytest

from threadglass import ModelError
from threadglass.agent.models.ollama.download_model import _model_files
from threadglass.agent.models.ollama.provider import OllamaProvider
from threadglass.agent.models.thinking import split_thinking
from threadglass.agent.settings import load_settings

from ..support.fake_ollama import Gate
from ..support.http import eventually


def test_the_survey_lists_local_chat_models_with_their_abilities(workspace):
    found = [(m.name, m.tools, m.thinking) for m in workspace.models.refresh().models.values()]
    assert found == [("qwen3", True, True), ("plain", False, False)]


def test_warming_uses_the_window_of_the_chat(workspace, thread, ollama):
    workspace.models.warm("qwen3")
    thread.send("hi")
    [load] = eventually(lambda: ollama.loads)
    assert load["options"]["num_ctx"] == ollama.chats[0]["options"]["num_ctx"]


def test_a_pull_sums_its_layers_and_happens_once():
    server, seen = OllamaProvider(load_settings()), []
    for _ in range(2):
        assert server.set_up("qwen3:1.7b", seen.append) == "qwen3:1.7b"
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
        OllamaProvider(load_settings()).set_up(source, lambda _: None)


def test_a_split_model_needs_an_ollama_that_joins_it(ollama, tmp_path):
    shards = [f"m-Q4_K_M-0000{n}-of-00002.gguf" for n in (1, 2)]
    files = [*shards, "m-Q8_0.gguf", "mmproj.gguf"]
    with pytest.raises(ModelError, match=r"split into 2 files.*0\.30"):
        _model_files(files, "m", load_settings())
    ollama.version = "0.30.1"
    assert _model_files(files, "m", load_settings()) == shards


def test_a_download_can_be_cancelled(workspace, ollama):
    ollama.pull_script.insert(1, gate := Gate())
    workspace.models.set_up("tiny")
    job = workspace.models.job
    eventually(lambda: job.progress.total)
    job.stop.set()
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
