import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from threadglass import ConflictError, Decision, InputError, NotFoundError
from threadglass.agent.threads.files.export import to_json, to_markdown

from ..support.fake_ollama import call, text_of, thought
from ..support.reading import texts


@pytest.fixture
def exported(alice, thread, ollama):
    alice.memories.add("My cat is Marzipan")
    thread.configure(temperature=0.2, thinking=True)
    thread.annotate({"suite": "smoke"})
    ollama.will(thought("Hm"), call("calculate", expression="6*7"))
    thread.send("My cat asks: 6*7?", metadata={"run": 1})
    thread.timeline.tag(thread.checkpoints(1)[0].id, "good")
    thread.send("first wording")
    thread.branches.edit(thread.messages()[-2].id, "second wording").result()
    [choices] = thread.branches.alternatives().values()
    thread.branches.switch(choices.turns[0])
    return to_json(thread)


def test_a_thread_imports_under_another_user_without_its_references(
    workspace, thread, exported, ollama
):
    workspace.wait()
    extractions, bob = len(ollama.extractions), workspace.user("bob", "school")
    copy = bob.import_thread(exported.encode())
    assert "Marzipan" not in exported
    assert (copy.id, copy.title, copy.options, copy.metadata) == (
        thread.id,
        thread.title,
        thread.options,
        {"suite": "smoke"},
    )
    assert texts(copy.messages()) == texts(thread.messages())
    assert copy.messages()[1].additional_kwargs == {"reasoning_content": "Hm"}
    assert [(c.step, c.node, c.next) for c in copy.checkpoints()] == [
        (c.step, c.node, c.next) for c in thread.checkpoints()
    ]
    assert copy.timeline.find(tag="good") == copy.timeline.find(metadata={"run": 1}, limit=1) != []
    assert [(a.position, len(a.turns)) for a in copy.branches.alternatives().values()] == [(0, 2)]
    assert bob.search_threads("second")

    workspace.wait()
    assert len(ollama.extractions) == extractions
    with pytest.raises(NotFoundError, match="imported"):
        copy.inspector.request(copy.messages()[-1].id)
    for step in copy.checkpoints():
        if step.next:
            assert copy.branches.resume(step.id).result().ending == "complete"
            assert "Marzipan" not in text_of(ollama.chats[-1])
    with pytest.raises(ConflictError):
        bob.import_thread(exported.encode())


def test_an_imported_approval_is_asked_for_again(workspace, alice, thread, ollama):
    alice.memories.add("I live in Bern")
    ollama.will(call("forget", fact="I live in Bern"))
    thread.send("Forget it")
    thread.approvals.answer_all(thread.approvals.waiting(), Decision(action="approve")).result()
    bob = workspace.user("bob")
    bob.memories.add("I live in Bern")
    copy = bob.import_thread(to_json(thread).encode())
    approved = next(step for step in copy.checkpoints() if step.node == "approve")
    assert copy.branches.resume(approved.id).result().ending == "waiting"
    assert len(bob.memories.list()) == 1


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda d: d.update(version=2), "newer"),
        (lambda d: d.update(format="other"), "not a thread"),
        (lambda d: d.update(head="nowhere"), "head"),
        (lambda d: d["checkpoints"].pop(2), "Checkpoint 3.*parent"),
        (
            lambda d: d["checkpoints"][1]["write"][0].update(role="system"),
            "checkpoints.1.write.0.role",
        ),
        (lambda d: d["checkpoints"][1]["write"][0].update(role="assistant"), "begin with a user"),
        (lambda d: d["checkpoints"][1]["write"][0].update(text="\ud800"), "not valid JSON"),
        (lambda d: d["checkpoints"][-1].update(remove=["absent"]), "not there"),
        (lambda d: d["checkpoints"][-1].update(tags=[""]), "tag"),
    ],
)
def test_a_bad_file_is_refused_whole(workspace, exported, change, cause):
    change(document := json.loads(exported))
    with pytest.raises(InputError, match=cause):
        workspace.user("bob").import_thread(json.dumps(document).encode())
    assert workspace.users() == ["alice"]


def test_a_mangled_file_is_refused_or_gives_a_thread_that_works(workspace, exported):
    bob = workspace.user("bob")
    junk = st.sampled_from(
        [None, 0, "", "input", "agent", "update", "summary", "user", "tool", [], {}, [{}]]
    )

    @settings(max_examples=120)
    @given(st.data())
    def mangle(data):
        part = document = json.loads(exported)
        part = data.draw(st.sampled_from([part, *part["checkpoints"]]))
        part = data.draw(st.sampled_from([part, *part.get("write", [])]))
        part[data.draw(st.sampled_from(sorted(part)))] = data.draw(junk)
        try:
            copy = bob.import_thread(json.dumps(document).encode(), "copy")
        except InputError:
            assert bob.threads() == []
            return
        for step in copy.timeline.find():
            assert len(copy.state(step.id).messages) == step.message_count
        assert copy.send("hello").text == "You said: hello"
        copy.delete()

    mangle()


def test_markdown_keeps_text_as_text(thread, ollama):
    ollama.will(call("calculate", expression="6*7"))
    ollama.will("It is **42** ![x](http://127.0.0.1/p.png)")
    thread.send("# ``` 6*7?")
    markdown = to_markdown(thread)
    assert markdown.startswith("# \\# \\`\\`\\` 6\\*7?\n")
    for part in ("````text\n# ``` 6*7?\n````", "6*7 = 42", "## qwen3\n\nIt is **42** ! [x]"):
        assert part in markdown


@pytest.mark.parametrize("wrap", [lambda chat: chat, lambda chat: {"messages": chat}])
def test_a_list_of_roles_and_contents_is_a_thread(alice, ollama, wrap):
    function = {"name": "calculate", "arguments": '{"expression": "6*7"}'}
    chat = [
        {"role": "system", "content": "Be brief."},
        {"role": "User", "content": [{"type": "text", "text": "6*7, Zoë?"}]},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "1", "function": function}]},
        {"role": "tool", "tool_call_id": "1", "content": "42"},
        {"role": "assistant", "content": "It is 42."},
    ]
    thread = alice.import_thread(json.dumps(wrap(chat), ensure_ascii=False).encode("utf-16"))
    assert texts(thread.messages()) == ["6*7, Zoë?", "", "42", "It is 42."]
    assert thread.send("Thanks").model == "qwen3"
    assert ollama.chats[-1]["messages"][0]["content"] == "Be brief."
    with pytest.raises(InputError, match="Message 2 needs"):
        alice.import_thread(json.dumps([chat[1], {"role": "robot", "content": "x"}]).encode())
