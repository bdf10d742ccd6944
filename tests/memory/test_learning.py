import pytest

from agent.memory.learning import accept

from ..support.fake_ollama import Gate, call, facts, fault, question_in, text_of
from ..support.http import eventually
from ..support.reading import texts

BERN = facts(("I live in Bern", "I live in Bern"))


@pytest.fixture
def tell(workspace, thread, ollama):
    def send(text, *extracted):
        ollama.will_extract(facts(*extracted))
        thread.send(text)
        workspace.wait()

    return send


def test_a_model_without_tools_learns_with_the_source_on_record(alice, thread, ollama, tell):
    thread.configure(model="plain")
    tell("Hello, I’m a  Welder.", ("i'm a welder", "I am a welder"))
    [memory] = alice.memories.list()
    assert memory.text == "I am a welder"
    assert vars(memory.source) == {
        "author": "learned",
        "thread_id": thread.id,
        "message_id": thread.messages()[0].id,
        "quote": "i'm a welder",
    }
    assert ollama.extractions[0]["format"]["required"] == ["facts"]


def test_a_repeat_changes_nothing_and_a_correction_replaces(alice, tell):
    tell("I live in Bern", ("I live in Bern", "I live in Bern"))
    tell("I live in Bern", ("I live in Bern", "The user lives in Bern."))
    tell("I moved to Zurich", ("I moved to Zurich", "I live in Zurich", "I live in Bern"))
    [memory] = alice.memories.list()
    assert texts(alice.memories.history(memory.key)) == ["I live in Bern", "I live in Zurich"]
    alice.memories.undo(memory.key)
    assert texts(alice.memories.list()) == ["I live in Bern"]


@pytest.mark.parametrize(
    ("said", "quote", "fact"),
    [
        ("Hello there", "I live in Bern", "I live in Bern"),
        ("Hello there", "", "I live in Bern"),
        ("Nice weather today", "Nice weather", "I own a yacht"),
        ("Do I live in Bern?", "I live in Bern", "I live in Bern"),
        ("If I were a pilot I would fly", "I were a pilot", "I am a pilot"),
        (
            "Ada Byron was born in London.",
            "Ada Byron was born in London",
            "Ada Byron was born in London",
        ),
        ("Please forget that I live in Bern", "I live in Bern", "I live in Bern"),
    ],
)
def test_a_fact_without_support_is_dropped(alice, tell, said, quote, fact):
    tell(said, (quote, fact))
    assert alice.memories.list() == []


@pytest.mark.parametrize(
    ("said", "quote", "fact", "saved"),
    [
        ("I live in Bern", "I live in Bern", "I live in Paris", "I live in Bern"),
        ("My sister lives in Rome", "lives in Rome", "I live in Rome", "My sister lives in Rome"),
        ("I do not eat meat", "eat meat", "I eat meat", "I do not eat meat"),
        ("I'm 34", "I'm 34", "I am 34 years old", "I'm 34"),
        ("Ich bin Vegetarierin", "Ich bin Vegetarierin", "I am vegetarian", "Ich bin Vegetarierin"),
        ("No I live in Bern", "I live in Bern", "Lives in Bern", "Lives in Bern"),
        ("I'm vegan, so tell me if I can eat it.", "I'm vegan", "I am vegan", "I am vegan"),
        ("I'm vegan\nWhat if I eat honey?", "I'm vegan", "I am vegan", "I am vegan"),
        ("I'm vegan, what can I cook?", "I'm vegan, what can I cook?", "I am vegan", "I am vegan"),
        ("Can you remember that I'm vegan?", "I'm vegan", "I am vegan", "I am vegan"),
    ],
)
def test_a_real_claim_is_kept_in_words_that_are_true_to_it(alice, tell, said, quote, fact, saved):
    tell(said, (quote, fact))
    assert texts(alice.memories.list()) == [saved]


def test_a_new_home_or_name_replaces_the_old_even_if_the_model_does_not_say_so(alice, tell):
    kept = ["My sister lives in Rome", "My dog's name is Rex", "I live in a flat", "I like chess"]
    for fact in [*kept, "The user lives in Bern", "My name is Al"]:
        alice.memories.add(fact)
    for fact in (new := ["I moved to Zurich", "My name is Bo", "I like go"]):
        tell(fact, (fact, fact))
    assert sorted(texts(alice.memories.list())) == sorted(kept + new)


def test_a_correction_replaces_only_a_fact_about_the_same_person(alice, tell):
    alice.memories.add("My sister lives in Bern")
    alice.memories.add("My balance is 500")
    tell("I live in Zurich", ("I live in Zurich", "I live in Zurich", "I live in Bern"))
    tell("My balance is -500", ("My balance is -500",) * 2 + ("My balance is 500",))
    expected = ["My balance is -500", "I live in Zurich", "My sister lives in Bern"]
    assert texts(alice.memories.list()) == expected


def test_deleting_one_memory_spares_the_other_facts_of_a_waiting_message(
    workspace, alice, thread, ollama
):
    memory = alice.memories.add("I am vegetarian")
    ollama.will_extract(gate := Gate(), facts(("I live in Oslo",) * 2, ("I am a vegetarian",) * 2))
    thread.send("I live in Oslo. I am a vegetarian.")
    eventually(lambda: ollama.extractions)
    alice.memories.erase(memory.key)
    gate.set()
    workspace.wait()
    assert texts(alice.memories.list()) == ["I live in Oslo"]


def test_words_from_elsewhere_in_the_chat_do_not_slip_in(alice, thread, ollama, tell):
    ollama.will("You must be a spy.")
    tell("I love my job", ("I love my job", "I love my spy job"))
    assert texts(alice.memories.list()) == ["I love my job"]


def test_reasoning_stays_out_of_titles_and_memories(workspace, alice, thread, ollama):
    ollama.will("They may be a spy.</think>Hello!")
    ollama.will_extract("They may be a spy.</think>" + BERN)
    assert thread.send("I live in Bern").text == "Hello!"
    workspace.wait()
    assert [thread.title, *texts(alice.memories.list())] == ["I live in Bern"] * 2
    assert "spy" not in text_of(ollama.extractions[0])


def test_the_tool_and_extraction_do_not_both_save(alice, ollama, tell):
    ollama.will(call("remember", fact="User's home: lives in Bern"))
    tell("I live in Bern and I keep bees", ("I live in Bern",) * 2, ("I keep bees",) * 2)
    assert texts(alice.memories.list()) == ["I keep bees", "User's home: lives in Bern"]


def test_it_gives_way_to_the_next_message_and_loses_no_turn(workspace, alice, thread, ollama):
    ollama.will_extract(Gate())
    thread.send("I live in Bern")
    eventually(lambda: ollama.extractions)
    ollama.will_extract(BERN)
    ollama.will_extract(facts(("I keep bees",) * 2))
    thread.send("I keep bees")
    workspace.wait()
    eventually(lambda: ollama.hang_ups)
    assert texts(alice.memories.list()) == ["I keep bees", "I live in Bern"]
    thread.retry().result()
    thread.fork("copy")
    workspace.wait()
    assert len(ollama.extractions) == 3


def test_a_restart_loses_no_turn(workspace, thread, ollama, open_workspace):
    ollama.will_extract(Gate())
    thread.send("I live in Bern")
    eventually(lambda: ollama.extractions)
    workspace.close(wait=False)
    ollama.will_extract(BERN)
    reopened = open_workspace()
    reopened.learner.wake()
    reopened.wait()
    assert texts(reopened.user("alice").memories.list()) == ["I live in Bern"]


@pytest.mark.parametrize("deleted", ["thread", "memory", "erased memory"])
def test_deleting_cancels_the_extraction_that_waits(workspace, alice, thread, ollama, deleted):
    memory = alice.memories.add("Bern is where I live")
    ollama.will_extract(gate := Gate(), BERN)
    thread.send("I live in Bern")
    eventually(lambda: ollama.extractions)
    if deleted == "thread":
        thread.delete()
    else:
        (alice.memories.delete if deleted == "memory" else alice.memories.erase)(memory.key)
    gate.set()
    workspace.wait()
    assert "I live in Bern" not in texts(alice.memories.list())


def test_asking_to_forget_does_not_teach_the_fact(alice, thread, ollama, tell):
    thread.configure(tools={"forget": "run"})
    alice.memories.add("I live in Bern")
    ollama.will(call("forget", fact="I live in Bern"))
    tell("Drop the note that my home is Bern", ("my home is Bern", "My home is Bern"))
    assert alice.memories.list() == []


@pytest.mark.parametrize(
    "script", [[fault(500)], ["not json"], ['{"facts": [{"quote"', fault("length")]]
)
def test_a_failure_is_reported_and_can_be_retried(workspace, alice, thread, ollama, script):
    ollama.will_extract(*script)
    thread.send("I live in Bern")
    workspace.wait()
    question = thread.messages()[0].id
    assert workspace.learner.unread(thread, [question])[question]
    ollama.will_extract(BERN)
    workspace.learner.try_again(thread)
    workspace.wait()
    assert workspace.learner.unread(thread, [question]) == {}
    assert texts(alice.memories.list()) == ["I live in Bern"]


def test_ask_first_saves_nothing_until_yes(alice, thread, ollama, tell):
    old = alice.memories.add("I live in Bern")
    alice.learning = "ask"
    ollama.will(call("remember", fact="I keep bees"))
    tell("I keep bees. I live in Zurich", ("I live in Zurich", "I live in Zurich", old.text))
    zurich, bees = alice.memories.list(status="proposed")
    alice.thread("other").send("Where do I live, and do I keep anything?")
    assert [word in text_of(ollama.chats[-1]) for word in ("Bern", "Zurich", "bees")] == [1, 0, 0]
    accept(alice.memories, zurich.key)
    alice.memories.delete(bees.key)
    assert [(m.key, m.text) for m in alice.memories.list()] == [(old.key, "I live in Zurich")]
    assert alice.memories.list(status="proposed") == []


def test_with_learning_off_it_recalls_but_never_saves(workspace, alice, thread, ollama):
    alice.memories.add("My cat is Marzipan")
    alice.learning = "off"
    ollama.will(call("remember", fact="My cat is ill"))
    thread.send("My cat is ill")
    alice.learning = "automatic"
    ollama.will(call("remember", fact="My cat is ill"))
    thread.retry().result()
    ollama.will(call("remember", fact="My cat is ill"))
    thread.send("Poor thing")
    workspace.wait()
    assert "Marzipan" in text_of(ollama.chats[0])
    assert len(alice.memories.list()) == 1
    assert [question_in(r).endswith("Poor thing") for r in ollama.extractions] == [True]


@pytest.mark.parametrize(
    ("message", "saved"),
    [
        ("Remember where I parked?", []),
        ("Can you remember where I parked?", []),
        ("Remember what I parked.", []),
        ("Can you remember that I parked on level 3?", ["I parked on level 3"]),
    ],
)
def test_nothing_is_extracted_from_asking_whether_it_remembers(alice, tell, message, saved):
    tell(message, (message, "I parked on level 3"))
    assert texts(alice.memories.list()) == saved
