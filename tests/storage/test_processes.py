"""Several processes on one database."""

import subprocess
import sys

from ..support.app import ROOT
from ..support.backends import SHARED
from ..support.fake_ollama import Gate, question_in, text_of
from ..support.http import eventually
from ..support.reading import texts

pytestmark = SHARED


def chat(*lines):
    command = [sys.executable, "-m", "agent", "chat", "--user", "alice", "--thread", "t"]
    process = subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, text=True)
    process.stdin.write("".join(f"{line}\n" for line in lines))
    process.stdin.close()
    return process


def test_two_that_start_on_an_empty_database_take_turns_in_one_thread(ollama, open_workspace):
    ollama.will("first", gate := Gate())
    processes = [chat(*(f"{name}{n}" for n in range(6))) for name in "ab"]
    eventually(lambda: ollama.chats, 60)
    thread = open_workspace().user("alice").thread("t")
    mine = thread.start("mine")
    assert mine.read(0, timeout=0.5) == ([], False)
    assert len(ollama.chats) == 1
    gate.set()
    assert [process.wait(60) for process in processes] == [0, 0]
    mine.result()
    asked = texts(thread.messages())[::2]
    assert asked == [question_in(request) for request in ollama.chats]
    assert sorted(asked) == [*(f"{name}{n}" for name in "ab" for n in range(6)), "mine"]
    assert thread.branches.alternatives() == {}


def test_each_sees_the_others_edits_and_deletions(open_workspace, ollama):
    one, two = (open_workspace().user("alice") for _ in range(2))
    bees, cat = one.memories.add("I keep bees", pinned=True), one.memories.add("My cat is Tom")
    assert texts(two.memories.search("cat")) == ["My cat is Tom"]
    two.thread("t").send("hello")
    one.memories.edit(cat.key, "My cat is Felix")
    one.memories.delete(bees.key)
    one.thread("t").rename("Renamed")
    two.thread("t").send("And my cat?")
    assert "Felix" in text_of(ollama.chats[-1])
    assert "bees" not in text_of(ollama.chats[-1])
    assert two.thread("t").title == "Renamed"
    one.erase()
    assert two.threads() == two.memories.search("cat") == []


def test_a_message_that_waits_in_a_living_process_is_left_to_it(open_workspace, ollama):
    one, two = (open_workspace().user("alice").thread("t") for _ in range(2))
    ollama.will("slow", gate := Gate())
    runs = [one.start(text) for text in ("m1", "m2", "m3")]
    gate.set()
    while not runs[-1].done:
        two.messages()
    assert [run.result().ending for run in runs] == ["complete"] * 3
    assert texts(two.messages()) == ["m1", "slow", "m2", "You said: m2", "m3", "You said: m3"]
