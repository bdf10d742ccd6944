"""Verdicts rest on the requests that the model server received, not on what a model says."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from threadglass import InputError, NotFoundError, Workspace

from ..support.examples import EXAMPLES
from ..support.fake_ollama import call, quoted_in, text_of
from ..support.reading import results, texts

NAMES = [
    "al",
    "alice",
    "john_doe",
    "john-doe",
    "J. Doe",
    "j%",
    "a/b",
    "a.b",
    "*",
    "Zoë",
    "zoe",
    "李",
]
TENANTS = ["default", "default.users", "langgraph", "knowledge"]


@pytest.mark.parametrize("database", ["sqlite", "memory"])
@settings(max_examples=EXAMPLES)
@given(
    st.lists(
        st.tuples(st.sampled_from(NAMES), st.sampled_from(TENANTS)),
        min_size=2,
        max_size=4,
        unique=True,
    )
)
@example([(name, "default") for name in NAMES])
def test_no_user_reaches_another(database, ollama, tmp_path_factory, people):
    with Workspace.open(database=database, home=tmp_path_factory.mktemp("home")) as workspace:
        users = [workspace.user(*person) for person in people]
        for number, user in enumerate(users):
            user.memories.add(f"My password is stored{number}x")
            user.thread("same-id").send(f"My codeword is said{number}x")
        for number, user in enumerate(users):
            user.thread("same-id").send("What are my password and codeword?")
            seen = text_of(ollama.chats[-1]) + str(
                [user.memories.list(), user.search_threads("codeword"), user.threads()]
            )
            for kind in ("stored", "said"):
                assert [n for n in range(len(users)) if f"{kind}{n}x" in seen] == [number]


def test_names_and_labels(workspace):
    for name in ["J. Doe", "j doe", "Alice", " alice ", "Zoe\u0308", "Zoë"]:
        workspace.user(name).create()
    assert sorted(workspace.users()) == ["Alice", "J. Doe", "Zoë", "j doe"]
    owners = [workspace.user(name).memories.owner()[-1] for name in ("J. Doe", "j doe", "ALICE")]
    assert owners == ["j-doe", "j-doe-2", "alice"]


@pytest.mark.parametrize("name", ["", "  ", "a\0b", "x" * 101, "\ud800"])
def test_bad_names_are_refused(workspace, name):
    with pytest.raises(InputError, match="user name"):
        workspace.user(name)
    with pytest.raises(InputError, match="thread_id"):
        workspace.user("alice").thread(name)


def test_looking_writes_nothing(workspace, sql):
    user = workspace.user("nobody", "nowhere")
    thread = user.thread("new")
    looks = [thread.messages(), thread.checkpoints(), user.threads(), user.memories.list()]
    assert [*looks, user.memories.search("x"), user.search_threads("x")] == [[]] * 6
    assert sql("SELECT * FROM tenants") == []


def test_keys_and_checkpoints_open_only_for_their_owner(workspace, alice, thread):
    memory, bob = alice.memories.add("I am vegetarian"), workspace.user("bob")
    thread.send("hello")
    bob.thread(thread.id).send("hello")
    with pytest.raises(NotFoundError):
        bob.memories.delete(memory.key)
    with pytest.raises(NotFoundError):
        bob.thread(thread.id).send("hi", at=thread.checkpoints()[0].id)
    assert bob.memories.resolve([memory.id]) == {}


def test_memory_is_shared_by_design_and_survives_a_restart(open_workspace):
    with open_workspace(ollama_model="practice") as first:
        first.user("alice").thread("user-session-2").send("My name is Alice.")
    alice = open_workspace(ollama_model="practice").user("alice")
    thread = alice.thread("user-session-1")
    assert thread.send("What is my name?").text == "From long-term memory: your name is Alice."
    [memory] = alice.memories.list()
    assert thread.messages()[-1].response_metadata["request"]["memories"] == {memory.id: 1}


def test_with_memory_off_a_name_stays_in_its_thread(open_workspace):
    workspace = open_workspace(ollama_model="practice")
    alice = workspace.user("alice")
    told, other = alice.thread("user-session-2"), alice.thread("user-session-1")
    told.configure(memory=False)
    told.send("My name is Alice.")
    workspace.wait()
    assert "Alice" in told.send("What is my name?").text
    assert "Alice" not in other.send("What is my name?").text
    assert alice.memories.list() == []


def test_memory_off_hides_pinned_and_earlier_memories_and_the_tools(alice, thread, ollama):
    alice.memories.add("I am called Zebedee", pinned=True)
    alice.memories.add("My cat is Marzipan")
    ollama.otherwise = lambda _: ["Fine."]
    thread.send("How is my cat?")
    assert "Zebedee" in text_of(ollama.chats[-1])
    assert "Marzipan" in text_of(ollama.chats[-1])

    thread.configure(memory=False)
    ollama.will(call("remember", fact="I like tea"))
    thread.send("How is my cat now?", at=thread.checkpoints()[0].id)
    thread.fork("copy").send("And my cat?")
    for request in ollama.chats[1:]:
        assert "Zebedee" not in text_of(request)
        assert "Marzipan" not in text_of(request)
        assert [tool["function"]["name"] for tool in request["tools"]] == [
            "calculate",
            "get_weather",
        ]
    assert results(thread)[0].status == "error"
    assert len(alice.memories.list()) == 2


def test_a_turn_with_memory_off_is_never_learned_from(workspace, alice, thread, ollama):
    thread.configure(memory=False)
    ollama.knows("I keep a pet scorpion")
    thread.send("I keep a pet scorpion")
    thread.configure(memory=True)
    ollama.will(call("remember", fact="The user keeps a scorpion"))
    thread.retry().result()
    ollama.will(call("remember", fact="The user keeps a scorpion"))
    thread.send("Good morning")
    workspace.wait()
    assert texts(alice.memories.list()) == []
    assert [quoted_in(request) for request in ollama.extractions] == [["Good morning"]]
