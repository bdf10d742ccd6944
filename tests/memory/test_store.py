"""The handle, the ledger and LangGraph's store, on both backends."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langgraph.graph import START, MessagesState, StateGraph

from threadglass import ConflictError, InputError, NotFoundError

from ..support.fake_ollama import text_of
from ..support.reading import texts


@pytest.fixture(params=["sqlite", "memory"])
def workspace(request, open_workspace):
    return open_workspace(database=request.param)


def test_changes_match_a_plain_dictionary(workspace):
    users = (workspace.user(f"user {number}") for number in range(10**6))
    actions = st.sampled_from(["add", "add", "edit", "move", "delete", "undo", "erase"])

    @settings(max_examples=25)
    @given(st.lists(st.tuples(actions, st.integers(0, 9)), max_size=14))
    def run(steps):
        memories, past = next(users).memories, {}  # key: each state that it has had
        for number, (action, which) in enumerate([("add", 0), *steps]):
            key = sorted(past)[which % len(past)] if past else None
            now, text = past[key][-1] if key else None, f"fact w{number}x"
            if action == "add" or not key:
                past[memories.add(text).key] = [None, ("memories", text)]
            elif action == "edit" and now:
                memories.edit(key, text)
                past[key].append((now[0], text))
            elif action == "move" and now:
                memories.edit(key, namespace=f"a/b{number}")
                past[key].append((f"a/b{number}", now[1]))
            elif action == "delete" and now:
                memories.delete(key)
                past[key].append(None)
            elif action == "undo":
                memories.undo(key)
                past[key].append(past[key][-2])
            elif action == "erase":
                memories.erase(key)
                assert {version.value for version in memories.history(key)} == {None}
                del past[key]
            live = {key: states[-1] for key, states in past.items() if states[-1]}
            assert {m.key: (m.folder, m.text) for m in memories.list()} == live
            assert {m.key: (m.folder, m.text) for m in memories.search("fact", 99)} == live
            items = workspace.store.search(memories.owner(), limit=99)
            assert {i.key: ("/".join(i.namespace[3:]), i.value["text"]) for i in items} == live

    run()


def test_with_no_embedder_all_are_listed_and_the_oldest_is_recalled(alice, thread, ollama):
    alice.memories.add("My bicycle is purple")
    for number in range(200):
        alice.memories.add(f"Filler number {number}")
    assert len(alice.memories.list()) == 201
    thread.send("What colour is my bicycle?")
    assert "purple" in text_of(ollama.chats[-1])
    assert text_of(ollama.chats[-1]).count("Filler") < 10


def test_a_students_node_gets_the_same_ranking_and_history(workspace, alice):
    for fact in ("I drink green tea", "Tea with milk, never tea alone", "I ride a bicycle"):
        alice.memories.add(fact)
    namespace = (*alice.memories.owner(), "notes")

    def node(state, runtime):
        runtime.store.put(namespace, "drinks", {"likes": ["tea"], "cups": 1})
        runtime.store.put(namespace, "drinks", {"likes": ["tea"], "cups": 2})

    graph = StateGraph(MessagesState).add_node(node).add_edge(START, "node")
    graph.compile(store=workspace.store).invoke({"messages": []})
    found = workspace.store.search(alice.memories.owner(), query="tea")
    assert [(i.key, i.score) for i in found] == [
        (m.key, m.score) for m in alice.memories.search("tea")
    ]
    assert len(found) == 3
    assert [
        i.key for i in workspace.store.search(("default",), query="tea", filter={"cups": 2})
    ] == ["drinks"]
    assert texts(alice.memories.history("drinks")) == ["likes: tea; cups: 1", "likes: tea; cups: 2"]
    workspace.store.delete(namespace, "drinks")
    assert len(alice.memories.list()) == 3


def test_recall_covers_json_pins_and_the_tenants_knowledge(workspace, alice, thread, ollama):
    alice.memories.add({"diet": {"avoids": ["peanuts"]}}, namespace="preferences/food")
    alice.memories.add("Call me Al", pinned=True)
    workspace.knowledge().add("The canteen closes at three")
    workspace.knowledge("other").add("The canteen is on the roof")
    thread.send("Does the canteen suit my diet?")
    sent = text_of(ollama.chats[-1])
    assert [word in sent for word in ("peanuts", "Call me Al", "at three", "roof")] == [1, 1, 1, 0]
    with pytest.raises(NotFoundError):
        alice.memories.delete(workspace.knowledge().list()[0].key)


def test_an_old_thread_follows_edits_and_deletions(alice, thread, ollama):
    cat, dog = alice.memories.add("My cat is Marzipan"), alice.memories.add("My dog is Rex")
    thread.send("How are my cat and dog?")
    alice.memories.edit(cat.key, "My cat is Nougat")
    alice.memories.delete(dog.key)
    thread.send("Well?")
    sent = text_of(ollama.chats[-1])
    assert [word in sent for word in ("Nougat", "Marzipan", "Rex")] == [True, False, False]


def test_two_editors_do_not_overwrite_each_other(alice):
    memory = alice.memories.add("first")
    second = alice.memories.edit(memory.key, "second", version=memory.version)
    with pytest.raises(ConflictError, match="second"):
        alice.memories.edit(memory.key, "third", version=memory.version)
    with pytest.raises(ConflictError):
        alice.memories.save([memory.then("edited", value={"text": "third"})])
    alice.memories.edit(memory.key, "fourth")
    with pytest.raises(ConflictError):
        alice.memories.undo_change(second)
    assert texts(alice.memories.history(memory.key)) == ["first", "second", "fourth"]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (" ", {}, "empty"),
        ("x" * 4001, {}, "4,000"),
        ("a\0b", {}, "U\\+0000"),
        ([1], {}, "JSON object"),
        ({"n": float("nan")}, {}, "number"),
        ({"n": 10**30}, {}, "number"),
        ({"s": {1}}, {}, "no set"),
        ({"deep": [[[[[[[[[[1]]]]]]]]]]}, {}, "nest"),
        ("fine", {"namespace": "a.b"}, "dots"),
        ("x" * 2001, {"pinned": True}, "Unpin"),
    ],
)
def test_bad_memories_are_refused(alice, content, options, cause):
    with pytest.raises(InputError, match=cause):
        alice.memories.add(content, **options)
    assert alice.memories.list() == []


def test_adding_twice_is_adding_once_but_near_twins_are_kept(alice):
    keys = {
        alice.memories.add(text).key for text in ("I like C", "I like C", "I like C++", "I liked C")
    }
    assert len(keys) == 3
