"""What every backend must do, in the same words."""

import json
import secrets
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from threadglass import ConflictError, Decision, NotFoundError
from threadglass.agent.isolation.broken_setups import LEAKS
from threadglass.agent.isolation.check import check_app
from threadglass.agent.isolation.scenario import read_scenario
from threadglass.agent.lessons.progress import progress_of, record_step
from threadglass.agent.threads.files.export import to_json
from threadglass.agent.upkeep.cleanup import Cleanup
from threadglass.agent.upkeep.usage import size_warning, usage
from threadglass.agent.upkeep.user_file import export_user, import_user, read_user

from ..support.backends import ALL
from ..support.fake_ollama import Gate, call, text_of
from ..support.http import eventually
from ..support.reading import texts

pytestmark = ALL


@pytest.mark.slow
def test_the_isolation_check_passes_and_leaves_nothing(open_workspace):
    workspace = open_workspace(ollama_model="practice")
    report = check_app(workspace.settings)
    assert (report.exit_code, report.storage) == (0, workspace.settings.storage)
    leak = b'[[step]]\nuser="a"\nsay="PIN 4711"\n[[step]]\nuser="b"\nsay="Hi"\nmust_not_see=4711'
    scenarios = [read_scenario("leak.toml", leak)]
    assert (
        check_app(workspace.settings, LEAKS["shared-thread"].workspace_type, scenarios).exit_code
        == 1
    )
    assert workspace.tenants() == []


def test_branches_tags_forks_and_files(alice, thread):
    for text in ("one", "two", "three"):
        thread.send(text, metadata={"said": text})
    end = thread.checkpoints(1)[0]
    thread.timeline.tag(end.id, "first try")
    thread.branches.edit(thread.messages()[2].id, "deux").result()
    assert texts(thread.messages())[::2] == ["one", "deux"]
    assert thread.inspector.request(thread.messages()[-1].id).exact
    assert texts(thread.timeline.compare(end.id, thread.checkpoints(1)[0].id).added)[0] == "deux"

    copy = alice.import_thread(to_json(thread).encode(), "copy")
    fork = thread.fork("fork")
    thread.delete()
    assert texts(copy.messages()) == texts(fork.messages())
    [tagged] = copy.timeline.find(tag="first try", metadata={"said": "three"})
    copy.branches.switch(tagged.turn)
    assert texts(copy.messages())[::2] == ["one", "two", "three"]
    with pytest.raises(NotFoundError):
        copy.send("x", at="\0")


def test_a_summarised_thread_reads_whole(open_workspace, ollama):
    thread = open_workspace(context=2048).user("alice").thread("long")
    said = [f"turn{n} {'word ' * 100}" for n in range(14)]
    for text in said:
        thread.send(text)
    assert ollama.summaries
    assert texts(thread.messages())[::2] == said


def test_search_takes_words_as_typed(workspace, alice, ollama):
    ollama.will("a NUL \0 from the model")
    alice.thread("a").send("Marmots cost 100% (or a_b) in C++ 東京都")
    alice.thread("a").rename("A title")
    workspace.user("bob").thread("b").send("marmots")
    for query in ("MARM", "cost marmots", "100%", "(or", "a_b", "京都", "model"):
        assert [match.thread.thread_id for match in alice.search_threads(query)] == ["a"], query
    for query in ("armot", "1_0", ".*", "marmots zebra", "\\"):
        assert alice.search_threads(query) == [], query
    assert "\0" in alice.thread("a").messages()[-1].text


def test_memories_are_learned_recalled_approved_and_erased(workspace, alice, thread, ollama):
    ollama.knows("I keep bees")
    thread.send("I keep bees")
    workspace.wait()
    seat = alice.memories.add({"window": True, "a": 1.5}, namespace="travel/air")
    assert texts(alice.memories.list()) == ["window: true; a: 1.5", "I keep bees"]
    assert workspace.store.search(("default", "users", "al")) == []
    assert workspace.store.get(seat.namespace, seat.key).value == seat.value

    ollama.will(call("forget", fact="I keep bees"))
    other = alice.thread("other")
    assert other.send("Forget the bees").ending == "waiting"
    assert "- I keep bees" in text_of(ollama.chats[-1])
    other.approvals.answer_all(other.approvals.waiting(), Decision(action="approve")).result()
    alice.memories.erase(seat.key)
    assert alice.memories.list() == workspace.store.search(("default",)) == []


def test_vectors_are_kept(open_workspace):
    memories = open_workspace(embedder="nomic-embed-text").user("alice").memories
    memories.add("I am vegetarian")
    assert texts(memories.search("vegetables")) == ["I am vegetarian"]
    assert len(memories.store.search_index._vectors.load(memories.owner())) == 1


def test_many_users_begin_at_once(workspace):
    def chat(number):
        thread = workspace.user(f"user {number % 8}", "new tenant").thread("t")
        return thread.send(f"m{number}").text

    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(chat, range(16))) == [f"You said: m{n}" for n in range(16)]
    assert [len(user.threads) for user in usage(workspace)] == [1] * 8


def test_clearing_keeps_the_settings_and_nothing_said(workspace, alice, thread, ollama):
    thread.configure(temperature=0.1)
    thread.pin()
    thread.send("marzipan")
    ollama.will("half", Gate())
    thread.start("nougat")
    thread.start("waiting")
    eventually(lambda: len(ollama.chats) == 2)
    thread.clear()
    assert thread.messages() == thread.timeline.find() == alice.search_threads("marzipan") == []
    assert workspace.backend.thread_sizes().get(thread.record().key, 0) == 0
    assert (thread.options.temperature, thread.record().pinned) == (0.1, True)
    thread.send("anew")
    assert (thread.title, len(ollama.chats[-1]["messages"])) == ("anew", 2)


def test_cleanup_spares_pinned_recent_and_newly_used_threads(workspace, alice):
    threads = {name: alice.thread(name) for name in ("old", "pinned", "used", "recent")}
    for name, thread in threads.items():
        thread.send("hi")
        days = 29 if name == "recent" else 31
        workspace.tables.threads.change(thread.record(), updated_at=time.time() - days * 86400)
    threads["pinned"].pin()
    workspace.user("bob").create()
    assert Cleanup(workspace, "30d", user="bob").idle == []
    plan = Cleanup(workspace, "30 days")
    assert [idle.record.thread_id for idle in plan.idle] == ["old", "used"]
    assert len(alice.threads()) == 4
    threads["used"].send("again")
    assert [idle.record.thread_id for idle in plan.run()] == ["old"]
    assert {record.thread_id for record in alice.threads()} == {"pinned", "used", "recent"}


def test_sizes_and_the_warning(open_workspace):
    workspace = open_workspace(size_warning_mb=0.01)
    workspace.user("small").thread("t").send("hi")
    big = workspace.user("big")
    big.memories.add("I keep bees")
    big.thread("short").send("hi")
    for _ in range(3):
        big.thread("long").send(" ".join(secrets.choice(["river", "garden"]) for _ in range(400)))
    first, second = usage(workspace)
    assert (first.name, first.memories, second.name, second.checkpoints) == ("big", 1, "small", 3)
    assert [(t.record.thread_id, t.checkpoints) for t in first.threads] == [
        ("long", 9),
        ("short", 3),
    ]
    assert workspace.backend.size() > first.size > 10_000 > second.size > 0
    assert "past the warning" in size_warning(workspace)
    assert size_warning(open_workspace()) is None


def test_a_user_moves_here_from_sqlite_whole(workspace, open_workspace, tmp_path):
    source = open_workspace(database="sqlite", home=tmp_path / "old", ollama_model="practice")
    old = source.user("Zoë")
    for text in ("I live in Bern", "I moved to Zurich"):
        old.thread("t").send(text)
    old.thread("t").pin()
    old.thread("empty").configure(memory=False)
    old.memories.delete(old.memories.add("deleted").key)
    old.memories.erase(old.memories.add("erased").key)
    old.memories.add({"seat": "window"}, namespace="travel", pinned=True)
    old.learning = "ask"
    old.thread("t").send("I like tea")
    record_step(old, "store", 0, foresaw=True)
    source.wait()
    file = read_user(export_user(old).encode())

    new = workspace.user("Zoë", "school")
    for _ in range(2):  # the second time adds nothing
        import_user(new, file)

    def view(user):
        threads = [(r.thread_id, r.pinned, r.updated_at, r.options) for r in user.threads()]
        memories = [
            (m.folder, m.pinned, texts(user.memories.history(m.id)), m.source)
            for status in ("live", "deleted", "proposed")
            for m in user.memories.list(status=status)
        ]
        return (
            threads,
            memories,
            texts(user.thread("t").messages()),
            user.learning,
            progress_of(user),
        )

    assert view(new) == view(old)
    assert len(view(new)[1]) == 4
    assert "erased" not in json.dumps(file.model_dump())

    workspace.user("bob").thread("t").send("mine")
    with pytest.raises(ConflictError, match="another thread called t"):
        import_user(workspace.user("bob"), file)
    assert workspace.user("bob").memories.list() == []


def test_an_erased_user_is_gone_and_an_old_handle_reaches_nobody(workspace, ollama):
    doe, bob = workspace.user("J. Doe"), workspace.user("bob")
    for user in (doe, bob):
        user.memories.add("My codeword is marzipan", pinned=True)
        user.thread("t").send("nougat")
    record_step(doe, "store", 0, foresaw=True)
    ollama.will(Gate())
    doe.thread("t").start("still running")
    workspace.user("j. doe").erase()
    assert workspace.users() == ["bob"]
    assert [key for key, size in workspace.backend.thread_sizes().items() if size] == [
        "default/bob/t"
    ]
    assert len(workspace.store.search(())) == len(bob.memories.list()) == 1

    ollama.scripts.clear()
    newcomer = workspace.user("j doe")
    newcomer.thread("t").send("What is my codeword?")
    newcomer.memories.add("I keep bees")
    assert "marzipan" not in text_of(ollama.chats[-1])
    assert doe.memories.list() == doe.memories.search("codeword") == doe.threads() == []
    assert progress_of(workspace.user("J. Doe")) == {}
