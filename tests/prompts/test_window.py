import pytest

from threadglass import InputError
from threadglass.agent.background.stop_signal import StoppedError
from threadglass.agent.messages.notes import fold_of
from threadglass.agent.text import prompt_text
from threadglass.agent.text.tokens import count_tokens
from threadglass.agent.tools import calculator

from ..support.fake_ollama import Gate, call, fault, question_in, text_of
from ..support.http import eventually
from ..support.reading import texts

FILLER = " lorem" * 100


def size(request):
    return sum(count_tokens(message.get("content", "")) for message in request["messages"])


@pytest.fixture
def workspace(open_workspace):
    return open_workspace(context=4096)


def talk(thread, turns):
    for number in range(turns):
        thread.send(f"turn{number}{FILLER}")


def test_the_prompt_only_grows_at_its_end(workspace, alice, thread, ollama):
    for topic in ("cello", "marathon", "sourdough"):
        alice.memories.add(f"My {topic} secret")
    for topic in ("cello", "marathon", "cello", "sourdough"):
        thread.send(f"About the {topic}")
        workspace.wait()
    for chat, *afterwards in zip(
        ollama.chats, ollama.warmings, ollama.chats[1:], ollama.extractions[1:], strict=False
    ):
        for later in afterwards:
            assert later["messages"][: len(chat["messages"])] == chat["messages"]
            assert later["tools"] == chat["tools"]
            assert later["options"]["num_ctx"] == chat["options"]["num_ctx"]
    assert text_of(ollama.chats[-1]).count("secret") == 3


def test_old_turns_fold_rarely_and_stay_readable(thread, ollama):
    talk(thread, 30)
    assert 2 <= len(ollama.summaries) <= 4
    assert all(
        size(r) + r["options"]["num_predict"] <= 4096 for r in ollama.chats + ollama.summaries
    )
    assert all(request["options"]["num_predict"] >= 1024 for request in ollama.chats)
    assert ollama.chats[-1]["messages"][0]["content"].endswith(
        f"{prompt_text.LAYOUT.summary}In short."
    )
    assert "In short." in text_of(ollama.summaries[1])

    assert [text.split()[0] for text in texts(thread.messages())[::2]] == [
        f"turn{n}" for n in range(30)
    ]
    recent = thread.transcript(turns=12)
    assert (recent.earlier, list(recent.messages)) == (36, thread.messages()[36:])
    # Each turn is read by exactly one summary, or is still in the prompt.
    read = "".join(map(text_of, [*ollama.summaries, ollama.chats[-1]]))
    assert all(f"turn{number} " in read for number in range(30))


def test_calls_stay_with_their_results_and_memories_stay_out(alice, thread, ollama):
    alice.memories.add("My cat is Marzipan", pinned=True)
    ollama.otherwise = lambda request: (
        ["Done."]
        if request["messages"][-1]["role"] == "tool"
        else [call("calculate", expression="1+1")]
    )
    ollama.will(call("remember", fact="Owns a zither"))
    talk(thread, 25)
    assert ollama.summaries
    assert not any(word in text_of(r) for r in ollama.summaries for word in ("Marzipan", "zither"))
    for request in ollama.chats:
        roles = [message["role"] for message in request["messages"]]
        assert roles[1] == "user"
        assert roles.count("tool") == sum("tool_calls" in m for m in request["messages"])
        assert text_of(request).count("Marzipan") == 1


@pytest.mark.parametrize("why", ["setting", "failure"])
def test_trimming_says_what_was_left_out(open_workspace, ollama, why):
    overflow = "trim" if why == "setting" else "summarise"
    thread = open_workspace(context=4096, overflow=overflow).user("alice").thread("t")
    ollama.summary_scripts.append([fault(500)])
    talk(thread, 14)
    fold = fold_of(thread.transcript().summary)
    assert fold["count"] > fold["covers"] == 0
    assert bool(fold["problem"]) == bool(ollama.summaries) == (why == "failure")
    assert "turn0 " not in text_of(ollama.chats[-1])
    assert len(thread.messages()) == 28


def test_stop_during_a_summary_loses_nothing(thread, ollama):
    ollama.summary_scripts.append(["In sh", Gate()])
    while True:
        run = thread.start(FILLER)
        eventually(lambda: run.done or ollama.summaries)  # noqa: B023
        if not run.done:
            break
    run.stop()
    with pytest.raises(StoppedError):
        run.result()
    assert thread.transcript().summary is None
    thread.retry().result()
    assert thread.transcript().summary.text == "In short."


def test_a_huge_tool_result_is_cut_and_the_question_stays(thread, ollama, monkeypatch):
    monkeypatch.setattr(calculator, "evaluate", lambda _: "digits " * 6000)
    ollama.will(*(call("calculate", expression=str(n)) for n in range(8)))
    thread.send("The question")
    request = ollama.chats[-1]
    assert question_in(request) == "The question"
    assert size(request) <= 3072
    assert text_of(request).count("cut to fit") == 8
    assert len(thread.messages()[2].text) > 40_000


def test_a_message_too_big_is_refused_with_the_reason(alice, thread):
    with pytest.raises(InputError, match="window of 4,096"):
        thread.send("word " * 3000)
    assert alice.threads() == []


def test_a_model_that_counts_more_tokens_gets_a_smaller_prompt(thread, ollama):
    ollama.prompt_tokens = lambda request: 2 * size(request) + 1000
    talk(thread, 14)
    assert max(map(ollama.prompt_tokens, ollama.chats)) < 4096 - 700
