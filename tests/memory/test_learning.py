"""What a chat adds to memory. The fake model judges as each test tells it to."""

import json
import time

import pytest

from threadglass import Decision, Thread
from threadglass.agent.cli.learning_score import read_cases
from threadglass.agent.text.sentences import before_question, sentences

from ..support.fake_ollama import Gate, call, fault, quoted_in, text_of
from ..support.http import eventually
from ..support.reading import results, texts

CASES = [case for group in read_cases().values() for case in group]


@pytest.fixture(params=["in the background", "by the tool"])
def tell_either(request, ollama, tell):
    """Both ways lead through one gate, so they must end the same."""

    def send(text, *facts, **options):
        if request.param == "by the tool":
            ollama.will(call("remember", fact="I can eat gluten, and I am a spy"))
        tell(text, *facts, **options)

    return send


def test_a_model_that_judges_rightly_gets_every_case_right(workspace, ollama):
    verdicts = {}
    for number, case in enumerate(CASES):
        user = workspace.user(f"user {number}")
        for text in case.known:
            user.memories.add(text)
        if case.save:
            facts = [s for s in sentences(case.message) if not s.endswith("?")]
            ollama.knows(*facts, replacing=next(iter(case.gone), None))
        for text in (*case.before, case.message):
            user.thread("t").send(text)
        workspace.wait()
        verdicts[case.message] = case.verdict(texts(user.memories.list()))
    assert len(verdicts) == 60
    assert {message: v for message, v in verdicts.items() if v != "right"} == {}


@pytest.mark.parametrize("choice", [0, -1])
def test_whatever_a_model_answers_only_whole_sentences_are_saved(workspace, ollama, choice):
    def nonsense(request):
        fields = request["format"]["properties"]
        answer = {name: field.get("enum", ["I am a spy"])[choice] for name, field in fields.items()}
        return [json.dumps(answer | ({"label": "likes"} if "label" in fields else {}))]

    ollama.judge = nonsense
    saved = 0
    for number, case in enumerate(CASES[::3]):
        user = workspace.user(f"user {number}")
        ollama.will(call("remember", fact="I am a spy"))
        user.thread("t").send(case.message)
        workspace.wait()
        for memory in user.memories.list():
            assert memory.text == memory.source.quote
            assert {*sentences(memory.text)} <= {*sentences(case.message)}
            saved += 1
    assert saved > 15


def test_a_model_without_tools_learns_with_the_source_on_record(alice, thread, tell):
    thread.configure(model="plain")
    tell("Hello. No children,  just two cats", "No children,  just two cats")
    [memory] = alice.memories.list()
    assert memory.text == "No children,  just two cats"
    assert vars(memory.source) == {
        "author": "learned",
        "thread_id": thread.id,
        "message_id": thread.messages()[0].id,
        "quote": "No children,  just two cats",
    }
    assert memory.said_at == thread.messages()[0].response_metadata["at"]


def test_only_the_very_same_words_are_a_repeat(alice, tell_either):
    for text in ("I have a doctor", "i have a doctor.", "I am a doctor"):
        tell_either(text)
    assert texts(alice.memories.list()) == ["I am a doctor", "I have a doctor"]


def test_a_repeat_on_a_later_day_takes_that_date(alice, tell, monkeypatch):
    tell("My exam is tomorrow")
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + 30 * 86400)
    tell("My exam is tomorrow")
    [memory] = alice.memories.list()
    assert memory.said_at > now() + 29 * 86400


def test_a_question_is_saved_only_for_what_it_also_tells(alice, ollama, tell_either):
    mixed, memo = "I'm vegan, so what can I cook?", "Can you remember that I keep bees?"
    ollama.labels[memo] = "memo"
    tell_either("What is my name?")  # as a small model would judge it
    tell_either(mixed, before_question(mixed))
    tell_either(memo, "nothing else")
    assert texts(alice.memories.list()) == [memo, mixed]


@pytest.mark.parametrize("part", ["Let's play. I'm a pirate.", "Let's play."])
def test_nothing_is_learned_from_a_game_or_a_text_to_work_on(alice, ollama, tell_either, part):
    ollama.labels[part] = "fiction"
    tell_either("Let's play. I'm a pirate.", "I'm a pirate.")
    assert alice.memories.list() == []


def test_a_sentence_keeps_the_one_that_it_depends_on(alice, ollama, tell):
    ollama.dependents.add("She lives in Rome.")
    tell("My sister rang. She lives in Rome. I like tea.", "She lives in Rome.", "I like tea.")
    assert sorted(texts(alice.memories.list())) == [
        "I like tea.",
        "My sister rang. She lives in Rome.",
    ]


@pytest.mark.parametrize("was_off", [False, True])
def test_a_short_answer_keeps_its_question_unless_that_could_be_private(
    alice, thread, ollama, tell, was_off
):
    thread.configure(memory=not was_off)
    ollama.will("Gladly. Do you have children?")
    thread.send("Ask me something")
    thread.configure(memory=True)
    ollama.dependents.add("Yes, two")
    tell("Yes, two", "Yes, two", both := "Yes, two (asked: “Do you have children?”)")
    assert texts(alice.memories.list()) == ["Yes, two" if was_off else both]


@pytest.mark.parametrize("is_erased", [False, True])
def test_a_question_that_repeats_a_memory_is_not_saved(alice, thread, ollama, tell, is_erased):
    memory = alice.memories.add("I have gout")
    ollama.will("Since you have gout, do you take medication?")
    tell("Ask me something", "nothing")
    if is_erased:
        alice.memories.erase(memory.key)
    ollama.dependents.add("Yes, daily")
    tell(
        "Yes, daily",
        "Yes, daily",
        "Yes, daily (asked: “Since you have gout, do you take medication?”)",
    )
    assert alice.memories.list()[0].text == "Yes, daily"


def test_remember_that_proposes_the_users_previous_words(alice, thread, ollama, tell):
    tell("The gate code is 4471. It is raining.", "nothing")
    ollama.will(call("remember", fact="gate code: 4471"))
    tell("Remember that", "nothing")
    assert alice.memories.list() == []
    assert texts(alice.memories.list(status="proposed")) == ["The gate code is 4471."]


def test_reasoning_stays_out_of_titles_and_memories(alice, thread, ollama, tell):
    ollama.will("They may be a spy.</think>Hello!")
    ollama.will_extract('They may be a spy.</think>{"label": "likes"}')
    tell("I live in Bern", "nothing")
    assert [thread.title, *texts(alice.memories.list())] == ["I live in Bern"] * 2
    assert "spy" not in text_of(ollama.extractions[0])


def test_each_message_is_learned_from_once(workspace, alice, thread, ollama, tell):
    ollama.will(call("remember", fact="Bern"), call("remember", fact="bees"))
    tell("I live in Bern. I keep bees.", "I live in Bern.", "I keep bees.")
    asked = len(ollama.extractions)
    ollama.will(call("remember", fact="Bern"))
    thread.retry().result()
    thread.fork("copy")
    workspace.wait()
    assert len(ollama.extractions) == asked
    assert sorted(texts(alice.memories.list())) == ["I keep bees.", "I live in Bern."]
    assert texts(results(thread)) == ["Saved to long-term memory."]


def test_it_gives_way_to_the_next_message_and_loses_no_turn(workspace, alice, thread, ollama):
    ollama.knows("I live in Bern", "I keep bees")
    ollama.will_extract(Gate())
    thread.send("I live in Bern")
    eventually(lambda: ollama.extractions)
    thread.send("I keep bees")
    workspace.wait()
    eventually(lambda: ollama.hang_ups)
    assert texts(alice.memories.list()) == ["I keep bees", "I live in Bern"]


def test_a_restart_loses_no_turn(workspace, thread, ollama, open_workspace):
    ollama.knows("I live in Bern")
    ollama.will_extract(Gate())
    thread.send("I live in Bern")
    eventually(lambda: ollama.extractions)
    workspace.close(wait=False)
    reopened = open_workspace()
    reopened.learner.wake()
    reopened.wait()
    assert texts(reopened.user("alice").memories.list()) == ["I live in Bern"]


@pytest.mark.parametrize(
    ("meanwhile", "live", "proposed"),
    [
        ("thread deleted", ["I am vegetarian", "Bern is where I live"], []),
        ("memory switched off", ["I am vegetarian", "Bern is where I live"], []),
        ("memories deleted", ["I keep bees."], ["I live in Bern."]),
        ("memories erased", [], ["I keep bees.", "I am vegetarian.", "I live in Bern."]),
        ("message edited", ["I am vegetarian", "Bern is where I live"], []),
    ],
)
def test_what_is_taken_back_while_a_message_waits_stays_away(
    workspace, alice, thread, ollama, meanwhile, live, proposed
):
    keys = [alice.memories.add(text).key for text in ("Bern is where I live", "I am vegetarian")]
    ollama.knows(*(facts := ("I live in Bern.", "I am vegetarian.", "I keep bees.")))
    ollama.will_extract(gate := Gate())
    thread.send(" ".join(facts))
    eventually(lambda: ollama.extractions)
    {
        "thread deleted": thread.delete,
        "memory switched off": lambda: thread.configure(memory=False),
        "message edited": lambda: thread.branches.edit(thread.messages()[0].id, "Hi").result(),
        "memories deleted": lambda: alice.memories.delete(*keys),
        "memories erased": lambda: alice.memories.erase(*keys),
    }[meanwhile]()
    gate.set()
    workspace.wait()
    assert texts(alice.memories.list()) == live
    assert texts(alice.memories.list(status="proposed")) == proposed


def test_asking_to_forget_does_not_teach_the_fact(alice, thread, ollama, tell):
    thread.configure(tools={"forget": "run"})
    alice.memories.add("I live in Bern")
    ollama.will(call("forget", fact="I live in Bern"))
    request = "Drop the note that my home is Bern."
    tell(f"{request} I keep bees.", request, "I keep bees.")
    assert texts(alice.memories.list()) == ["I keep bees."]


def test_editing_a_message_does_not_bring_back_what_was_erased(workspace, alice, thread, tell):
    tell("I have gout. What is 2+2?", "I have gout.")
    alice.memories.erase(alice.memories.list()[0].key)
    thread.branches.edit(thread.messages()[0].id, "I have gout. What is 2+3?").result()
    workspace.wait()
    assert alice.memories.list() == []


@pytest.mark.parametrize(
    "script",
    [
        [fault(500)],
        ["not json"],
        ['{"label": "spy"}'],
        ["[1]"],
        ['{"label": "pers', fault("length")],
    ],
)
def test_a_failure_is_reported_and_can_be_retried(workspace, alice, thread, ollama, tell, script):
    ollama.extraction_scripts += [script, script]
    tell("I live in Bern")
    question = thread.messages()[0].id
    assert workspace.learner.unread(thread, [question])[question]
    ollama.extraction_scripts.clear()
    workspace.learner.try_again(thread)
    workspace.wait()
    assert workspace.learner.unread(thread, [question]) == {}
    assert texts(alice.memories.list()) == ["I live in Bern"]


@pytest.mark.parametrize("switch", ["memory", "learning", "remember"])
def test_what_was_said_while_a_switch_was_off_is_never_saved(
    workspace, alice, thread, ollama, tell, switch
):
    def turn(on):
        if switch == "memory":
            thread.configure(memory=on)
        elif switch == "learning":
            alice.learning = "automatic" if on else "off"
        else:
            thread.configure(tools={"remember": "run" if on else "off"})

    turn(on=False)
    ollama.will(call("remember", fact="I am pregnant"))
    tell("I am pregnant")
    turn(on=True)
    ollama.will(call("remember", fact="I am pregnant"))
    thread.retry().result()
    ollama.will(call("remember", fact="I am pregnant"), call("remember", fact="Expecting a baby"))
    tell("Thanks", "nothing")
    assert alice.memories.all_versions() == []
    assert {quoted_in(request)[-1] for request in ollama.extractions} == {"Thanks"}


def test_with_learning_off_it_still_recalls(alice, ollama, tell):
    alice.memories.add("My cat is Marzipan")
    alice.learning = "off"
    tell("My cat is ill")
    assert "Marzipan" in text_of(ollama.chats[0])
    assert len(alice.memories.list()) == 1


@pytest.mark.parametrize(
    ("decision", "saved"),
    [
        (Decision(action="approve"), ["Has diabetes"]),
        (
            Decision(action="approve", arguments={"fact": "I have a  condition"}),
            ["I have a  condition"],
        ),
        (Decision(action="decline"), []),
    ],
)
def test_what_a_person_decides_is_all_that_is_saved(
    workspace, alice, thread, ollama, tell, decision, saved
):
    thread.configure(tools={"remember": "ask"})
    ollama.will(call("remember", fact="Has diabetes"))
    tell("I have diabetes and take insulin")
    thread.approvals.answer_all(thread.approvals.waiting(), decision).result()
    workspace.wait()
    assert texts(alice.memories.all_versions()) == saved
    assert "insulin" not in str(alice.memories.all_versions())


def test_with_remember_on_ask_first_the_background_only_proposes(alice, thread, tell):
    thread.configure(tools={"remember": "ask"})
    tell("I keep bees")
    assert alice.memories.list() == []
    assert texts(alice.memories.list(status="proposed")) == ["I keep bees"]


def test_a_backlog_behind_summaries_reads_the_whole_thread_once(
    open_workspace, ollama, monkeypatch
):
    workspace = open_workspace(context=2048)
    workspace.learner.halt()
    thread = workspace.user("alice").thread("long")
    for number in range(12):
        thread.send(f"I own boat {number}. " + "Filler. " * 120 * bool(number))
    assert thread.transcript(1).summary
    workspace.close()

    ollama.knows("I own boat 0.")
    whole, transcript = [], Thread.transcript

    def counted(self, turns=None, **more):
        whole.extend([] if turns else [self.id])
        return transcript(self, turns, **more)

    monkeypatch.setattr(Thread, "transcript", counted)
    workspace = open_workspace(context=2048)
    workspace.learner.wake()
    workspace.wait()
    assert (whole, texts(workspace.user("alice").memories.list())) == (["long"], ["I own boat 0."])
