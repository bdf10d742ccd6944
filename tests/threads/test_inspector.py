from dataclasses import replace

import pytest

from threadglass import InputError, NotFoundError
from threadglass.agent.graphs import builtin
from threadglass.agent.messages.chat import replies_in
from threadglass.agent.prompts import request as requests
from threadglass.agent.text.prompt_text import LAYOUT

from ..support.fake_ollama import call, text_of, thought
from ..support.reading import texts


def bodies(thread):
    return [thread.inspector.request(reply.id).body for reply in replies_in(thread.messages())]


def test_every_request_equals_what_the_server_received(open_workspace, ollama, sql):
    workspace = open_workspace(context=3000)
    alice = workspace.user("alice")
    thread, cat = alice.thread("t"), alice.memories.add("My cat is Marzipan")
    workspace.knowledge().add({"cat flap": "closes at nine"})
    ollama.will(
        thought("Hm"),
        "One moment.",
        call("remember", fact="I keep bees"),
        call("calculate", expression="1+1"),
    )
    ollama.knows("I keep bees")
    thread.send("How is my cat? I keep bees")
    alice.memories.edit(cat.key, "My cat is Nougat")
    thread.configure(
        system_prompt="Be brief.", temperature=0, thinking=True, tools={"calculate": "off"}
    )
    thread.send("And the cat now?")
    alice.memories.delete(*(memory.key for memory in alice.memories.list()))
    thread.configure(model="plain")
    thread.send("Anything else?")
    thread.configure(model="qwen3", memory=False)
    for number in range(22):
        thread.send(f"turn {number}" + " lorem" * 80)
    thread.branches.edit_state(thread.checkpoints(1)[0].id, "summary", "Another summary.")
    thread.send("Last")
    workspace.close()

    thread = open_workspace().user("alice").thread("t")
    assert len(ollama.summaries) > 1
    assert bodies(thread) == ollama.chats
    seen = thread.inspector.request(thread.messages()[1].id)
    assert ("My cat is Marzipan", True) in [(m.text, m.score > 0) for m in seen.memories]
    assert (seen.exact, seen.left_out) == (True, [])
    assert (
        "the summary stands for" in thread.inspector.request(thread.messages()[-1].id).left_out[0]
    )
    assert abs(sum(seen.tokens.values()) - seen.request["tokens"]) < 10
    assert sql("SELECT count(*) FROM parts WHERE text = 'Be brief.'") == [(1,)]


def test_new_wording_and_another_time_zone_leave_old_requests_exact(
    alice, thread, ollama, monkeypatch
):
    alice.memories.add("My cat is Marzipan")
    thread.send("Hello")
    reworded = replace(LAYOUT, memories_open="Notes:\n", date="It is {day}. ")
    for module in (requests, builtin):
        monkeypatch.setattr(module, "LAYOUT", reworded)
    monkeypatch.setattr(requests, "utc_offset", lambda: 86400)
    thread.send("Hello again")
    assert ["Notes:" in text_of(request) for request in ollama.chats] == [False, True]
    assert bodies(thread) == ollama.chats


def test_an_erased_memory_shows_as_erased(alice, thread, ollama):
    ollama.will(call("remember", fact="Owns a zither"))
    ollama.otherwise = lambda _: ["Fine."]
    ollama.knows("Save my instrument")
    thread.send("Save my instrument")
    thread.send("What do I own?")
    alice.memories.erase(alice.memories.list()[0].key)
    seen = thread.inspector.request(thread.messages()[-1].id)
    assert "zither" in text_of(ollama.chats[-1])
    assert "zither" not in str(seen.body)
    assert (texts(seen.memories), seen.exact) == (["[erased]"], False)


def test_a_fork_can_inspect_what_it_copied_or_says_that_it_cannot(alice, thread, ollama):
    alice.memories.add("My cat is Marzipan")
    thread.send("How is my cat?")
    thread.send("And now?")
    exact = thread.fork("exact")
    thread.branches.edit_state(thread.checkpoints(1)[0].id, thread.messages()[0].id, "Changed")
    changed = thread.fork("changed")
    assert bodies(thread) == ollama.chats
    thread.delete()
    assert bodies(exact) == ollama.chats
    with pytest.raises(NotFoundError, match="copied"):
        bodies(changed)


def test_a_rerun_lacks_one_memory_and_changes_nothing(workspace, alice, thread, ollama, sql):
    cat, _, fish = map(
        alice.memories.add, ["My cat is Marzipan", "My dog is Rex", "My fish is Bob"]
    )
    thread.send("How are my cat, dog and fish?")
    alice.memories.delete(fish.key)
    workspace.wait()
    tables = ("checkpoints", "writes", "steps", "threads", "memory_versions", "store", "unlearned")
    before = [sql(f"SELECT * FROM {table}") for table in tables]

    ollama.will(
        call("remember", fact="I like cats"),
        call("forget", fact="My dog is Rex"),
        call("calculate", expression="6*7"),
    )
    ollama.will("Which cat?")
    assert (
        thread.inspector.rerun(thread.messages()[-1].id, without=cat.id).result().text
        == "Which cat?"
    )
    workspace.wait()
    sent = text_of(ollama.chats[-1])
    assert [word in sent for word in ("Marzipan", "Bob", "Rex", "6*7 = 42")] == [0, 0, 1, 1]
    assert ollama.chats[1]["tools"] == ollama.chats[0]["tools"]
    assert [sql(f"SELECT * FROM {table}") for table in tables] == before
    thread.configure(memory=False)
    with pytest.raises(InputError, match="Memory is off"):
        thread.inspector.rerun(thread.messages()[-1].id, without=cat.id)
