"""The store that a graph of your own is given."""

from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as some
from langgraph.store.memory import InMemoryStore

from threadglass import InputError

from ..support.backends import ALL, stored_in
from ..support.fake_ollama import text_of
from ..support.graphs import chain, shout

NAMESPACES = some.lists(
    some.sampled_from(["a", "ab", "A", "a_", "%", "é b"]), min_size=1, max_size=3
)
LEAVES = some.none() | some.booleans() | some.integers(-9, 9) | some.text("aß'\"\\ ", max_size=3)
VALUES = some.dictionaries(some.sampled_from("xy"), LEAVES | some.lists(LEAVES, max_size=2))
WRITES = some.tuples(NAMESPACES, some.sampled_from("kl"), some.none() | VALUES)


def keep(state, config, store):
    """Takes "namespace key text"."""
    namespace, key, text = state["messages"][-1].text.split()
    store.put((namespace,), key, {"text": text})


def held(store, **filters):
    return {
        (*i.namespace, i.key): (i.value["text"], i.user) for i in store.history.items(**filters)
    }


@stored_in(ALL)
def test_it_behaves_as_langgraphs_own(open_workspace):
    store, numbers = open_workspace(graph=chain(shout)).store, count()

    @settings(max_examples=25)
    @given(some.lists(WRITES, min_size=3, max_size=8), NAMESPACES, some.integers(-1, 1))
    def compare(writes, prefix, number):
        root, answers = f"root{next(numbers)}", []
        for each in (store, InMemoryStore()):
            for namespace, key, value in writes:
                each.put((root, *namespace), key, value)
            got = [each.get((root, *namespace), key) for namespace, key, _ in writes]
            found = [
                {(i.namespace, i.key): i.value for i in each.search(start, filter=only, limit=99)}
                for start in ((root,), (root, *prefix[:1]))
                for only in (None, {"x": number + 5})
            ]
            answers.append(([item and item.value for item in got], found))
        assert answers[0] == answers[1]
        assert {(i.namespace, i.key): i.value for i in store.history.items((root,))} == found[0]

    compare()


def test_facts_reach_the_same_users_other_threads_only(example, ollama):
    workspace = example("facts")
    told = workspace.user("alice").thread("told")
    told.send("Remember that I keep bees")
    for name in ("alice", "alice2", "bob"):
        workspace.user(name).thread("asked").send("What do I keep?")
        assert ("bees" in text_of(ollama.chats[-1])) == (name == "alice")

    [item] = workspace.store.history.items()
    assert (item.namespace, item.user) == (("memories", "alice"), "alice")
    assert (item.thread_id, item.node) == ("told", "remember")
    steps = told.turns()[0].steps
    put, search, _ = calls = told.calls(steps)
    assert [(c.node, c.kind) for c in calls] == [
        ("remember", "put"),
        ("answer", "search"),
        ("answer", "model"),
    ]
    assert put.request["value"] == search.result[0]["value"] == {"fact": "I keep bees"}
    assert [len(told.store_at(step.id)) for step in steps] == [0, 0, 1, 1]


@stored_in(ALL)
def test_erasing_a_user_removes_what_their_runs_wrote(open_workspace):
    workspace = open_workspace(graph=chain(keep))
    alice, bob = workspace.user("alice"), workspace.user("bob")
    bob.thread("t").send("common note bobs")
    for text in ("common note marzipan", "anywhere k marzipan", "common other marzipan"):
        alice.thread("t").send(text)
    bob.thread("t").send("common other newer")
    assert alice.count_memories() == 2
    alice.erase()
    assert held(workspace.store) == {
        ("common", "note"): ("bobs", "bob"),
        ("common", "other"): ("newer", "bob"),
    }
    assert sorted(item.value["text"] for item in workspace.store.search(())) == ["bobs", "newer"]
    files = workspace.settings.home.glob("threadglass.db*")
    assert not any(b"marzipan" in file.read_bytes() for file in files)


def test_a_write_from_a_nodes_own_thread_is_that_users(open_workspace):
    def in_a_pool(state, store):
        with ThreadPoolExecutor() as pool:
            pool.submit(store.put, ("notes",), "k", {"text": "hi"}).result()

    workspace = open_workspace(graph=chain(in_a_pool))
    workspace.user("alice").thread("t").send("go")
    assert held(workspace.store) == {("notes", "k"): ("hi", "alice")}


def test_a_student_edits_only_what_their_own_runs_wrote(open_workspace):
    workspace = open_workspace(graph=chain(keep))
    store, ids = workspace.store, {}
    for name in ("alice", "bob"):
        workspace.user(name).thread("t").send(f"{name} k hello")
        ids[name] = workspace.user(name).account.find().id
    store.edit(("alice",), "new", {"text": "mine"}, ids["alice"], only_own=True)
    for namespace, key in [("bob", "k"), ("bob", "new"), ("carol", "k")]:
        with pytest.raises(InputError, match="only where your own"):
            store.edit((namespace,), key, {"text": "x"}, ids["alice"], only_own=True)
    assert [*held(store, profile=ids["alice"])] == [("alice", "new"), ("alice", "k")]


def test_the_graphs_own_store_gives_its_items_and_index(open_workspace):
    own = InMemoryStore(
        index={"dims": 2, "embed": lambda texts: [[t.count("a"), 1] for t in texts]}
    )
    for key in ("aaa", "b"):
        own.put(("docs",), key, {"t": key})
    graph = chain(shout).compile(store=own)
    with open_workspace(graph=graph) as workspace:
        found = [s.search(("docs",), query="aaaa") for s in (workspace.store, own)]
        assert len({tuple((i.key, round(i.score, 4)) for i in items) for items in found}) == 1
        workspace.store.delete(("docs",), "b")
    assert [item.key for item in open_workspace(graph=graph).store.search(())] == ["aaa"]
