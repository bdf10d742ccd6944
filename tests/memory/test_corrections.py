"""Replacing a memory, proposing to, and taking that back."""

import pytest

from threadglass import ConflictError
from threadglass.agent.memory.learning.save import accept, to_replace

from ..support.fake_ollama import Gate, call, text_of
from ..support.http import eventually
from ..support.reading import results, texts

BERN, OSLO, PARIS = (f"I live in {city}" for city in ("Bern", "Oslo", "Paris"))


@pytest.fixture
def memories(alice):
    return alice.memories


def proposals(memories):
    return memories.list(status="proposed")


def test_a_correction_becomes_the_next_version_and_can_be_undone(memories, tell):
    tell(BERN)
    tell("My fiancé lives in Dublin")
    tell(OSLO, replacing=BERN)
    assert texts(memories.list()) == [OSLO, "My fiancé lives in Dublin"]
    oslo = memories.list()[0]
    assert texts(memories.history(oslo.key)) == [BERN, OSLO]
    memories.undo_change(oslo)
    memories.undo_change(oslo)  # a second click
    assert texts(memories.history(oslo.key)) == [BERN, OSLO, BERN]


@pytest.mark.parametrize(
    ("doubt", "is_offered"),
    [
        ({"note": "none"}, False),
        ({"second": "another", "verdict": "both true"}, False),
        ({"second": "another"}, True),
        ({"verdict": "both true"}, True),
        ({"word": "also"}, True),
    ],
)
def test_any_doubt_keeps_both(memories, ollama, tell, doubt, is_offered):
    memories.add(BERN)
    ollama.overrides = doubt
    tell(OSLO, replacing=BERN)
    oslo, bern = memories.list()
    assert to_replace(oslo, memories) == (bern if is_offered else None)


@pytest.mark.parametrize(
    ("content", "pinned"),
    [
        (BERN, True),
        (f"{BERN}. I keep bees.", False),
        ("i live in bern; i keep bees", False),
        ({"home": "Bern", "pet": "cat"}, False),
    ],
)
def test_a_pinned_or_many_sided_memory_is_replaced_only_on_request(memories, tell, content, pinned):
    old = memories.add(content, pinned=pinned)
    tell(OSLO, replacing=old.text)
    assert texts(memories.list()) == [OSLO, old.text]
    accept(memories, memories.list()[0].key)
    assert [(memory.text, memory.pinned) for memory in memories.list()] == [(OSLO, pinned)]


def test_every_wording_of_an_outdated_fact_goes(memories, ollama, tell):
    for old in (BERN, "Bern is my home"):
        memories.add(old)
        ollama.knows(OSLO, replacing=old)
    tell(OSLO)
    assert texts(memories.list()) == [OSLO]
    memories.erase(memories.list()[0].key)
    assert "Oslo" not in str(memories.all_versions())


def test_a_message_can_correct_itself(memories, ollama, tell):
    ollama.knows("No, I am 34.", replacing="I am 43.")
    tell("I am 43. No, I am 34.", "I am 43.")
    assert texts(memories.list()) == ["No, I am 34."]


def test_shared_knowledge_is_never_replaced(workspace, memories, tell):
    workspace.knowledge().add(BERN)
    tell(OSLO, replacing=BERN)
    assert texts([*workspace.knowledge().list(), *memories.list()]) == [BERN, OSLO]


def test_a_message_that_is_read_late_does_not_undo_a_newer_one(
    workspace, alice, thread, ollama, memories
):
    ollama.knows(BERN, replacing=OSLO)
    ollama.will_extract(gate := Gate())
    thread.send(BERN)
    eventually(lambda: ollama.extractions)
    memories.add(OSLO)
    gate.set()
    workspace.wait()
    assert texts(memories.list()) == [OSLO]


def test_ask_first_saves_and_recalls_nothing_until_yes(alice, ollama, memories, tell):
    old = memories.add(BERN)
    alice.learning = "ask"
    ollama.will(call("remember", fact="I keep bees"))
    tell("I keep bees")
    tell(OSLO, replacing=BERN)
    oslo, bees = proposals(memories)
    assert to_replace(oslo, memories) == old
    alice.thread("other").send("Where do I live, and do I keep anything?")
    assert [word in text_of(ollama.chats[-1]) for word in ("Bern", "Oslo", "bees")] == [1, 0, 0]
    accept(memories, oslo.key)
    memories.delete(bees.key)
    assert [(m.key, m.text) for m in memories.list()] == [(old.key, OSLO)]
    assert proposals(memories) == []


@pytest.mark.parametrize("known", [[], [BERN]])
def test_a_newer_proposal_takes_the_place_of_one_that_it_corrects(alice, memories, tell, known):
    for text in known:
        memories.add(text)
    alice.learning = "ask"
    tell(OSLO, replacing=BERN)
    tell(PARIS, replacing=OSLO)
    [paris] = proposals(memories)
    accept(memories, paris.key)
    assert texts(memories.list()) == [PARIS]


@pytest.mark.parametrize("mode", ["ask", "automatic"])
@pytest.mark.parametrize("then", [BERN, "I do not live in Oslo"])
def test_taking_a_proposal_back_costs_no_memory_unasked(alice, memories, tell, mode, then):
    bern = memories.add(BERN)
    alice.learning = "ask"
    tell(OSLO, replacing=BERN)
    alice.learning = mode
    tell(then, replacing=OSLO)
    assert memories.get(bern.key).text == BERN
    for memory in (*proposals(memories), *memories.list()):
        accept(memories, memory.key)
    assert texts(memories.list()) == [then]


def test_undoing_one_thread_spares_what_another_said_too(workspace, alice, thread, tell):
    tell(BERN)
    alice.thread("other").send(BERN)
    workspace.wait()
    thread.delete(undo_memories=True)
    assert texts(alice.memories.list()) == [BERN]


def test_an_older_proposal_never_replaces_a_newer_memory(alice, memories, tell):
    memories.add(BERN)
    alice.learning = "ask"
    for text in (OSLO, PARIS):
        tell(text, replacing=BERN)
    for proposal in proposals(memories):  # newest first
        accept(memories, proposal.key)
    assert texts(sorted(memories.list(), key=lambda memory: memory.said_at)) == [OSLO, PARIS]


def test_a_declined_proposal_is_restored_as_a_proposal(alice, memories, tell):
    memories.add(BERN)
    alice.learning = "ask"
    tell(OSLO, replacing=BERN)
    [oslo] = proposals(memories)
    memories.delete(oslo.key)
    memories.undo(oslo.key)
    assert (texts(memories.list()), texts(proposals(memories))) == ([BERN], [OSLO])
    accept(memories, oslo.key, keep_both=True)
    assert texts(memories.list()) == [OSLO, BERN]


def test_a_waiting_proposal_does_not_block_automatic_learning(alice, memories, tell):
    alice.learning = "ask"
    tell(BERN)
    tell(BERN)
    assert len(proposals(memories)) == 1
    alice.learning = "automatic"
    tell(BERN)
    assert (texts(memories.list()), proposals(memories)) == ([BERN], [])


def test_undoing_a_branch_spares_what_the_open_one_says_too(workspace, thread, memories, tell):
    tell("My name is Gus. I like tea.", "My name is Gus.", "I like tea.", "I like coffee.")
    thread.branches.edit(thread.messages()[0].id, "My name is Gus. I like coffee.").result()
    workspace.wait()
    assert texts(thread.traces.left_behind()) == ["I like tea."]
    thread.traces.undo()
    assert sorted(texts(memories.list())) == ["I like coffee.", "My name is Gus."]


def test_regenerating_leaves_nothing_behind_and_a_retry_tells_the_truth(
    thread, ollama, memories, tell
):
    ollama.will(call("remember", fact=BERN))
    tell(BERN)
    thread.branches.regenerate().result()
    thread.traces.undo()
    assert texts(memories.list()) == [BERN]
    memories.delete(memories.list()[0].key)
    ollama.will(call("remember", fact=BERN))
    thread.retry().result()
    assert (memories.list(), texts(results(thread))) == ([], ["Not saved to long-term memory."])


def test_restoring_never_makes_a_second_copy(memories):
    deleted = memories.delete(memories.add(BERN).key, memories.add(OSLO).key)
    memories.add(BERN)
    memories.undo_change(*deleted)
    assert sorted(texts(memories.list())) == [BERN, OSLO]
    with pytest.raises(ConflictError, match="saved again"):
        memories.undo(memories.list(status="deleted")[0].key)


def test_undoing_a_correction_never_makes_a_second_copy(memories):
    oslo = memories.edit(memories.add(BERN).key, OSLO)
    memories.add(BERN)
    memories.undo_change(oslo)
    assert texts(memories.list()) == [BERN]


def test_a_memory_keeps_its_origin_until_its_words_change(thread, memories, tell):
    tell(BERN)
    [learned] = memories.list()
    memories.pin(learned.key)
    memories.edit(learned.key, namespace="places")
    memories.delete(learned.key)
    memories.undo(learned.key)
    assert memories.get(learned.key).origin == learned.origin
    assert learned.origin.thread_id == thread.id
    assert memories.edit(learned.key, OSLO).origin.thread_id is None
