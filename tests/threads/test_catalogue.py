import pytest
from hypothesis import given, settings
from hypothesis import strategies as st


def found(user, query):
    return [match.thread.thread_id for match in user.search_threads(query)]


def test_threads_come_by_recency_titled_by_their_first_message(alice, ollama):
    for name, text in [("a", "First\n\x1bquestion"), ("b", "x" * 200), ("a", "Later")]:
        alice.thread(name).send(text)
    assert [(t.thread_id, t.title) for t in alice.threads()] == [
        ("a", "First question"),
        ("b", "x" * 59 + "…"),
    ]
    assert len(ollama.chats) == 3
    alice.thread("b").rename("Better")
    alice.thread("b").send("more")
    assert alice.threads(limit=1)[0].title == "Better"


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("zurich", ["trip"]),
        ("TRAIN zür", ["trip"]),
        ("marmot", ["trip"]),
        ("ÉTÉ", ["plans"]),
        ("plan", ["plans"]),
        ("东京", ["plans"]),
        ("%", ["plans"]),
        ("_", []),
        ('train OR "x', []),
        ("nothing", []),
    ],
)
def test_search_covers_titles_ids_and_messages(alice, ollama, query, expected):
    alice.thread("trip").send("hello")
    ollama.will("Watch for marmots.")
    alice.thread("trip").send("Which train goes to Zürich?")
    alice.thread("plans").send("我想去东京旅行 100%")
    alice.thread("plans").rename("Été")
    assert found(alice, query) == expected


def test_no_query_is_read_as_syntax(alice, thread):
    thread.send("hello")

    @settings(max_examples=150)
    @given(st.text("\"'*():^-+ ANDORNEAR%_\\é东\0", max_size=12))
    def search(query):
        assert found(alice, f"{query} absent") == []

    search()
