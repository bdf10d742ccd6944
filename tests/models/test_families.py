"""The habits of real model families, played by the fake server."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.messages import AIMessageChunk

from threadglass import Thought, Token
from threadglass.agent.messages.notes import fold_of
from threadglass.agent.models.thinking import ThinkingStream, split_thinking

from ..support.fake_ollama import call, fault, text_of
from ..support.reading import texts

ALWAYS = "<think>{{ .Thinking }}</think>{{ .Content }}<|im_start|>assistant\n<think>\n"
ON_REQUEST = "{{ if not .Think }}<think>\n\n</think>{{ end }}"


@pytest.mark.parametrize(
    ("template", "architecture", "sent"),
    [
        (ON_REQUEST, "qwen3", [False, True]),
        (ALWAYS, "qwen3", [True, True]),
        ("", "gptoss", ["low", "medium"]),
    ],
)
def test_think_is_sent_as_the_model_needs_it(thread, ollama, tell, template, architecture, sent):
    ollama.templates["qwen3:latest"], ollama.architecture = template, architecture
    tell("Hello", "nothing")
    thread.configure(thinking=True)
    tell("Hello", "nothing")
    assert [request["think"] for request in ollama.chats] == sent
    assert {request["think"] for request in ollama.extractions} == {sent[0]}
    assert (ollama.extractions[0]["options"]["num_predict"] > 2000) == bool(sent[0])
    assert thread.inspector.request(thread.messages()[-1].id).body == ollama.chats[-1]


def test_a_model_that_is_caught_thinking_is_asked_to_set_it_apart(thread, ollama):
    ollama.will("Let me see.</think>Four.")
    assert thread.send("2+2?").text == "Four."
    thread.send("3+3?")
    assert [request["think"] for request in ollama.chats] == [False, True]


def test_reasoning_in_tags_does_not_stream_as_the_answer(thread, ollama):
    thread.configure(model="plain")
    ollama.will("<think>Let me see.</think>\n\nFour.")
    events = list(thread.stream("2+2?"))
    streamed = ["".join(e.text for e in events if type(e) is kind) for kind in (Thought, Token)]
    assert [text.strip() for text in streamed] == ["Let me see.", "Four."]


@given(st.lists(st.sampled_from(["<", "think>", "</", "th", "ink>", "a", " "])), st.booleans())
def test_the_stream_splits_as_the_stored_reply_does(pieces, is_closed):
    pieces = ["<th", "ink>", *pieces, *(["</think", ">b"] if is_closed else ["b"])]
    stream = ThinkingStream()
    events = [event for piece in pieces for event in stream.add(AIMessageChunk(piece))]
    streamed = ["".join(e.text for e in events if type(e) is kind) for kind in (Thought, Token)]
    assert [text.strip() for text in streamed] == [
        t.strip() for t in split_thinking("".join(pieces))
    ]


def test_a_summary_that_is_cut_off_is_not_kept(open_workspace, ollama):
    thread = open_workspace(context=2048).user("alice").thread("t")
    ollama.summary_scripts.append(["Okay, the user wants a summary, so", fault("length")])
    while not ollama.summaries:
        thread.send(" lorem" * 100)
    summary = thread.transcript().summary
    assert (summary.text, fold_of(summary)["covers"]) == ("", 0)
    assert "broke off" in fold_of(summary)["problem"]


def test_learning_shows_its_json_and_reads_it_from_a_fence(alice, ollama, tell):
    """Ollama drops the schema for some models."""
    ollama.will_extract('Sure!\n```json\n{"label": "Likes"}\n```')
    tell("I keep bees", "nothing")
    assert texts(alice.memories.list()) == ["I keep bees"]
    assert '{"label": "likes"}' in [m["content"] for m in ollama.extractions[0]["messages"]]


def test_an_answer_that_is_taken_for_a_tool_call_is_asked_for_again_without_tools(
    alice, ollama, tell
):
    ollama.will_extract(call("remember"))
    tell("I keep bees")
    assert texts(alice.memories.list()) == ["I keep bees"]
    assert [bool(request["tools"]) for request in ollama.extractions] == [True, False]


@pytest.mark.parametrize("template", ["{{ json . }}", '{"function": {{ .Function }}}'])
def test_tools_are_spelled_out_where_ollama_garbles_them(thread, ollama, template):
    ollama.templates["qwen3:latest"] = template
    ollama.will(call("calculate", expression="6*7"))
    thread.send("6*7?")
    system, *_, result = ollama.chats[-1]["messages"]
    assert ("get_weather(place)" in system["content"]) == (".Function" in template)
    assert result["tool_name"] == "calculate"
    assert thread.inspector.request(thread.messages()[-1].id).body == ollama.chats[-1]


def test_after_learning_the_model_reads_the_chat_again(thread, ollama, tell):
    """A model with a sliding window cannot go back in its cache."""
    tell("I keep bees")
    thread.send("Next")
    assert ollama.warmings[0]["messages"][:-1] == ollama.chats[-1]["messages"][:-1]
    assert ollama.warmings[0]["tools"] == ollama.chats[-1]["tools"]


@pytest.mark.parametrize("sentence", ["我们借了三本关于天文学历史的书。", "Мы взяли три книги. "])
def test_a_long_message_in_another_script_is_taken(thread, sentence):
    assert thread.send(sentence * (3500 // len(sentence))).ending == "complete"


def test_a_model_that_counts_fewer_tokens_gets_a_longer_prompt(open_workspace, ollama):
    thread = open_workspace(context=4096).user("alice").thread("t")
    ollama.prompt_tokens = lambda request: len(text_of(request)) // 3 + 100
    ollama.otherwise = lambda _: ["好"]
    for _ in range(14):
        thread.send("书" * 300)
    assert not ollama.summaries


def test_one_long_text_does_not_switch_an_embedder_off(open_workspace, ollama):
    ollama.longest_embedded = 500
    workspace = open_workspace(embedder="nomic-embed-text")
    memories = workspace.user("alice").memories
    memories.add("I am vegetarian")
    memories.search("word " * 2000)
    assert workspace.embedder.problem is None
    assert texts(memories.search("vegetables")) == ["I am vegetarian"]
