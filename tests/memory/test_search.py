"""With the real built-in embedder, and with one served by the fake Ollama."""

import os

from threadglass.agent.models.embedders import minilm

from ..support.app import python
from ..support.fake_ollama import Gate, text_of
from ..support.http import eventually
from ..support.reading import texts

FACTS = [
    "I am vegetarian",
    "I have a dog called Rex",
    "I work as a nurse",
    "Ich wohne in Zürich",
    "Меня зовут Иван",
    "我喜欢喝绿茶",
]


def test_meaning_keywords_and_the_floor(by_meaning):
    memories = by_meaning().user("alice").memories
    for fact in FACTS:
        memories.add(fact)
    best = {
        "dinner ideas": FACTS[0],
        "tell me about my pets": FACTS[1],
        "what is my job?": FACTS[2],
        "zurich": FACTS[3],
        "Как меня зовут?": FACTS[4],
        "绿茶好吗": FACTS[5],
    }
    assert {query: memories.search(query)[0].text for query in best} == best
    for unrelated in ("How do I sort a list in Python?", "What is 17*3?", "Какая сегодня погода?"):
        assert memories.search(unrelated) == []


def test_old_wording_and_its_vectors_are_gone_after_a_restart(by_meaning, sql):
    with by_meaning() as workspace:
        memories = workspace.user("alice").memories
        edited, deleted, erased = (memories.add(fact) for fact in FACTS[:3])
        assert memories.search("vegetarian")
        memories.edit(edited.key, "My bicycle is purple")
        memories.delete(deleted.key)
        memories.erase(erased.key)
    memories = by_meaning().user("alice").memories
    assert [m.text for fact in FACTS[:3] for m in memories.search(fact) if m.text in FACTS] == []
    assert sql("SELECT id, version FROM memory_vectors") == [(edited.key, 2)]
    assert "nurse" not in str(sql("SELECT * FROM memory_versions") + sql("SELECT * FROM store"))


def test_a_change_of_embedder_reindexes_with_its_prefixes(by_meaning, open_workspace, ollama, sql):
    with by_meaning() as workspace:
        workspace.user("alice").memories.add("I am vegetarian")
        assert workspace.user("alice").memories.search("dinner")
    memories = open_workspace(embedder="nomic-embed-text").user("alice").memories
    assert texts(memories.search("vegetables")) == ["I am vegetarian"]
    assert {"search_document: I am vegetarian", "search_query: vegetables"} <= {*ollama.embedded}
    assert sql("SELECT embedder, length(vector) FROM memory_vectors") == [
        ("nomic-embed-text", 1024)
    ]


def test_a_missing_embedder_leaves_keyword_search(open_workspace):
    workspace = open_workspace(embedder="absent")
    memories = workspace.user("alice").memories
    memories.add("I am vegetarian")
    assert texts(memories.search("vegetarians")) == ["I am vegetarian"]
    assert "absent is not installed" in workspace.embedder.problem


def test_the_chat_does_not_wait_for_the_download(open_workspace, ollama, monkeypatch):
    gate = Gate()

    def slow_then_offline(*_):
        gate.wait()
        raise OSError("offline")

    monkeypatch.setattr(minilm, "download", slow_then_offline)
    workspace = open_workspace(embedder="default")
    alice = workspace.user("alice")
    alice.memories.add("My bicycle is purple")
    alice.thread("t").send("Where is my bicycle?")
    assert "purple" in text_of(ollama.chats[0])
    assert workspace.embedder.download
    gate.set()
    assert "offline" in eventually(lambda: workspace.embedder.problem)


def test_one_process_sees_the_changes_of_another(open_workspace):
    ours, theirs = (open_workspace().user("alice").memories for _ in range(2))
    memory = theirs.add("My bicycle is purple")
    assert ours.search("bicycle")
    theirs.delete(memory.key)
    assert ours.search("bicycle") == []


def test_the_embedder_starts_no_telemetry(by_meaning, downloads, tmp_path):
    """onnxruntime's would leave a device id and a queue of events in the user's folders."""
    by_meaning().user("alice").memories.add("I have a dog called Rex")
    account = tmp_path / "account"
    account.mkdir()
    environment = {name: value for name, value in os.environ.items() if not name.startswith("ORT_")}
    environment |= {"HOME": str(account), "XDG_CACHE_HOME": str(account)}
    environment |= {"THREADGLASS_EMBEDDER": "default", "THREADGLASS_CACHE": str(downloads)}
    found = python("-m", "agent", "memory", "search", "my pet", "--user", "alice", env=environment)
    assert "Rex" in found.stdout
    assert list(account.iterdir()) == []
