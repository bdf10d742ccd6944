import pytest

from threadglass import ConflictError, InputError, ModelError, NotFoundError, StorageError
from threadglass.agent.threads.files.export import to_json, to_markdown

from ..support.fake_ollama import Gate, call, fault, text_of
from ..support.reading import results, texts


def head(thread):
    return thread.checkpoints(1)[0].id


def test_compare_across_branches(thread):
    thread.send("one")
    thread.send("two", metadata={"run": 1})
    first = head(thread)
    thread.branches.edit(thread.messages()[2].id, "deux").result()
    thread.branches.edit_state(head(thread), thread.messages()[1].id, "by hand")
    difference = thread.timeline.compare(first, head(thread))
    assert texts(difference.added) == ["deux", "You said: deux"]
    assert texts(difference.removed) == ["two", "You said: two"]
    assert [texts(pair) for pair in difference.changed] == [["You said: one", "by hand"]]
    assert difference.fields["node"] == ("agent", "update")
    assert difference.fields["metadata: run"] == (1, None)


def test_tags_and_metadata_filter_all_branches(alice, thread):
    thread.send("one", metadata={"ticket": "QA-17", "run": 3})
    first = head(thread)
    thread.retry().result()
    thread.timeline.tag(first, "Good", "slow")
    thread.timeline.bookmark(first)
    thread.annotate({"suite": "smoke"})
    alice.thread("other").send("hi")

    def found(**conditions):
        return [step.id for step in thread.timeline.find(**conditions)]

    assert found(tag="good") == found(tag="bookmark") == [first]
    assert found(node="agent") == [head(thread), first]
    assert found(node="agent", metadata={"run": "3"}) == [first]
    assert found(metadata={"run": 4}) == []
    thread.timeline.bookmark(first, on=False)
    assert thread.timeline.tags_of(first) == ["good", "slow"]
    assert [record.thread_id for record in alice.threads(metadata={"suite": "smoke"})] == [
        thread.id
    ]
    with pytest.raises(InputError):
        thread.annotate({"x": float("nan")})
    with pytest.raises(NotFoundError):
        alice.thread("other").branches.switch(thread.checkpoint(first).turn)


def test_another_model_holds_for_one_turn_and_its_retries(thread, ollama):
    thread.send("one")
    ollama.will(fault(500))
    with pytest.raises(ModelError):
        thread.branches.regenerate(model="plain").result()
    assert thread.retry().result().model == "plain"
    assert thread.send("two").model == "qwen3"


def test_an_edited_tool_result_is_what_the_model_reads_but_is_never_reused(thread, ollama):
    ollama.will(call("calculate", expression="6*7"))
    thread.send("6*7?")
    after_tools = next(step for step in thread.checkpoints() if step.node == "tools")
    edited = thread.branches.edit_state(after_tools.id, results(thread)[0].id, "6*7 = 41")
    assert edited.next == "agent"
    ollama.will(call("calculate", expression="6*7"))
    thread.branches.resume(edited.id).result()
    assert "= 41" in text_of(ollama.chats[2])
    assert texts(results(thread)) == ["6*7 = 41", "6*7 = 42"]


def test_regenerating_keeps_an_edit_of_the_state(thread, ollama):
    thread.send("one")
    thread.send("two")
    thread.branches.edit_state(head(thread), thread.messages()[1].id, "by hand")
    thread.retry().result()
    assert "by hand" in text_of(ollama.chats[-1])


def test_going_back_waits_for_a_running_reply(thread, ollama):
    thread.send("one")
    ollama.will(Gate())
    thread.start("two")
    for go_back in (thread.retry, lambda: thread.branches.edit(thread.messages()[0].id, "x")):
        with pytest.raises(ConflictError):
            go_back()


def test_the_store_through_time_and_what_a_branch_leaves_behind(
    workspace, alice, thread, ollama, tell
):
    alice.memories.add("I live in Bern")
    thread.send("Hello")
    workspace.wait()
    ollama.will(call("remember", fact="I live in Zurich"))
    tell("I live in Zurich", replacing="I live in Bern")
    tell("I keep bees")
    ollama.will(call("remember", fact="I live in Basel"))
    tell("I live in Basel", replacing="I live in Zurich")

    steps = thread.checkpoints()[::-1]
    wrote = [
        (step.node, texts(found)) for step in steps if (found := thread.traces.written_by(step.id))
    ]
    assert wrote == [
        ("tools", ["I live in Zurich"]),
        ("agent", ["I keep bees"]),
        ("tools", ["I live in Basel"]),
    ]
    tools = next(n for n, step in enumerate(steps) if step.node == "tools")
    then = [texts(thread.traces.store_at(steps[n].id)) for n in (tools - 1, tools, -1)]
    assert then == [["I live in Bern"], ["I live in Zurich"], ["I live in Basel", "I keep bees"]]

    assert thread.traces.left_behind() == []
    thread.branches.edit(thread.messages()[2].id, "Nothing new").result()
    assert texts(thread.traces.left_behind()) == ["I keep bees", "I live in Basel"]
    thread.traces.undo()
    assert texts(alice.memories.list()) == ["I live in Bern"]
    assert thread.traces.in_force() == []


def test_regenerating_leaves_the_old_replys_tool_calls_behind(alice, thread, ollama):
    alice.memories.add("I keep bees")
    thread.configure(tools={"forget": "run"})
    ollama.will(call("forget", fact="I keep bees"))
    thread.send("Tidy up")
    assert (thread.traces.left_behind(), thread.record().left_branch) == ([], False)
    thread.retry().result()
    assert (texts(thread.traces.left_behind()), thread.record().left_branch) == (
        ["I keep bees"],
        True,
    )
    thread.traces.undo()
    assert texts(alice.memories.list()) == ["I keep bees"]


@pytest.mark.parametrize(
    "damage", ["checkpoint = substr(checkpoint, 1, 40)", "metadata = x'00ff'", "type = 'odd'"]
)
def test_an_unreadable_newest_checkpoint_is_no_dead_end(thread, sql, damage):
    thread.send("a")
    thread.send("b")
    sql(f"UPDATE checkpoints SET {damage} WHERE checkpoint_id = ?", head(thread))
    thread.branches.recover()
    thread.retry().result()
    assert texts(thread.messages()) == ["a", "You said: a", "b", "You said: b"]


def test_an_export_has_all_that_can_still_be_read(alice, thread, sql):
    for text in "abc":
        thread.send(text)
    sql(
        "UPDATE checkpoints SET metadata = x'00ff' WHERE checkpoint_id = ?",
        thread.checkpoints()[4].id,
    )
    assert texts(alice.import_thread(to_json(thread).encode(), "copy").messages()) == texts(
        thread.messages()
    )


def test_a_damaged_thread_goes_on_from_its_last_good_checkpoint(alice, thread, sql):
    for text in "abcd":
        thread.send(text)
    broken = thread.checkpoints()[4]
    sql("UPDATE checkpoints SET checkpoint = x'c1' WHERE checkpoint_id = ?", broken.id)
    with pytest.raises(StorageError):
        thread.messages()
    remains = to_markdown(thread)
    assert all(f"You said: {text}" in remains for text in "abcd")
    copy = alice.import_thread(to_json(thread).encode(), "copy")
    assert texts(copy.messages())[::2] == ["a", "b"]

    rows = len(sql("SELECT * FROM checkpoints"))
    thread.branches.recover()
    thread.send("e")
    assert texts(thread.messages())[::2] == ["a", "b", "e"]
    assert len(sql("SELECT * FROM checkpoints")) == rows + 4


def test_damage_behind_a_summary_is_reported_and_the_chat_goes_on(open_workspace, sql):
    alice = open_workspace(context=2048).user("alice")
    thread = alice.thread("t")
    for _ in range(8):
        thread.send("word " * 150)
    thread.branches.edit_state(head(thread), "summary", "A full copy of the state from here on.")
    sql("DELETE FROM checkpoints WHERE checkpoint_id = ?", thread.checkpoints()[-3].id)
    with pytest.raises(StorageError):
        thread.messages()
    assert "damaged" in thread.transcript().damage
    assert thread.send("still there?").ending == "complete"
    assert (
        alice.import_thread(to_json(thread).encode(), "copy").messages()[-2].text == "still there?"
    )


def test_the_filter_finds_tags_that_look_like_nodes_or_metadata(thread):
    thread.send("one", metadata={"run": 1})
    last, first = thread.checkpoints()[:2]
    thread.timeline.tag(first.id, "copy", "v=2")
    assert thread.timeline.search("copy") == thread.timeline.search("v=2, run = 1") == [first]
    assert thread.timeline.search("Agent, run=1") == [last]


def test_an_edited_result_at_a_turns_end_can_be_gone_on_from(thread, ollama):
    ollama.will(call("calculate", expression="6*7"), call("calculate", expression="1+1"))
    thread.send("sums")
    result = thread.messages()[2]
    edited = thread.branches.edit_state(thread.record().head, result.id, "It is 5", drop_later=True)
    thread.branches.resume(edited.id).result()
    assert [m["content"] for m in ollama.chats[-1]["messages"][-2:]] == ["It is 5", "1+1 = 2"]
