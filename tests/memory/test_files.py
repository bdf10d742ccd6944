import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from threadglass import InputError, Memory
from threadglass.agent.memory.files.formats import read_entries, to_csv, to_json
from threadglass.agent.memory.files.import_export import export_memories, import_entries
from threadglass.agent.memory.memory import BY_HAND, Origin, clean_value, text_of

TEXT = st.text("ab =+-@'\",;\t\n东é{", min_size=1, max_size=12).filter(str.strip)
VALUE = TEXT | st.dictionaries(
    TEXT, TEXT | st.integers(-9, 9) | st.lists(TEXT), min_size=1, max_size=3
)


@given(
    st.lists(
        st.tuples(VALUE, st.sampled_from(["memories", "a/b", "=x"]), st.booleans()),
        min_size=1,
        max_size=4,
    )
)
def test_exports_read_back_the_same_and_hold_no_formula(rows):
    memories = [
        Memory(
            "k",
            ("t", "users", "u", *folder.split("/")),
            "k",
            clean_value(value),
            BY_HAND,
            Origin(86400),
            0,
            0,
            pinned=pinned,
        )
        for value, folder, pinned in rows
    ]
    for name, text in (("m.json", to_json(memories)), ("m.csv", to_csv(memories))):
        entries = read_entries(name, text.encode())
        assert [(e.value, "/".join(e.folder), e.pinned) for e in entries] == [
            (m.value, m.folder, m.pinned) for m in memories
        ]
    cells = [cell for row in csv.reader(io.StringIO(to_csv(memories))) for cell in row]
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "text\nI like tea, not coffee\nZürich\n"),
        ("a.CSV", '\ufeffText\r\n"I like tea, not coffee"\r\n\r\nZürich'),
        ("a.csv", "My notes;;\n\nid;TEXT ;note\n1;I like tea, not coffee;\n;;\n2; Zürich ;x\n"),
        ("a.csv", 'sep=,\rtext,value\r"I like tea, not coffee",3\rZürich\r'),
        ("a.tsv", "text\tpinned\nI like tea, not coffee\tFALSE\nZürich\t\n"),
        ("a.txt", "- I like tea, not coffee\r\n\r\n2. Zürich  \r\n"),
        ("a.csv", "```csv\ntext\nI like\xa0tea, not coffee\nZürich\n```\n"),
        ("a.json", '["I like tea, not coffee", {"text": "Zürich"}]'),
        ("a.csv", "Memory;\n;\nid;text\n1;I like tea, not coffee\n2;Zürich\n"),
        ("a.csv", "Date;Memory\r\n1.2.26;I like tea, not coffee\r\n;Zürich\r\n"),
        (
            "a.md",
            "# About me\n\n- [x] I like **tea**,\n  not coffee\n\n---\nTown\n==\n1.\xa0Zürich",
        ),
        ("a.json", '[{"id": "1", "content": "I like tea, not coffee"}, {"content": "Zürich"}]'),
        ("a.json", '{"results": [{"memory": "I like tea, not coffee"}, {"memory": "Zürich"}]}'),
    ],
)
def test_files_as_people_save_them(name, text):
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252"):
        entries = read_entries(name, text.removeprefix("\ufeff").encode(encoding))
        assert [text_of(entry.value) for entry in entries] == ["I like tea, not coffee", "Zürich"]


def test_markdown_keeps_lines_apart_and_signs_as_typed():
    facts = ["2*3*4 and __init__", "see [blog](http://x.y)"]
    assert [e.value["text"] for e in read_entries("a.md", "\n".join(facts).encode())] == facts


def test_other_programs_dates_are_kept():
    dates = [{"content": "a", "created_at": 86400}, {"memory": "b", "updated_at": "1970-01-02T00Z"}]
    entries = read_entries("a.json", json.dumps(dates).encode())
    assert [entry.said_at for entry in entries] == [86400, 86400]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.xlsx", b"", "should end in"),
        ("a.txt", b"\n", "no memories"),
        ("a.txt", "Я живу в Москве".encode("cp1251"), "UTF-8"),
        ("a.txt", b"fine\n" + b"x" * 5000, "line 2"),
        ("a.txt", b"x\n" * 500_001, "500,000"),
        ("a.json", b'[{"value": {"text": null}}]', "memory 1.*empty"),
        ("a.json", b'[{"fact": "a", "user_id": 1}, {"fact": "b", "user_id": 2}]', "user_id"),
        ("a.md", b"| a |\n|---|\n| b |", "table"),
        ("a.csv", b"thing\nx\n", "column called `text`"),
        ("a.csv", b"text,pinned\ntea, not coffee,true\n", "Line 2.*quotes"),
        ("a.csv", b'text\n"never closed\nmore\n', "Line 3"),
        ("a.csv", b"text,pinned\nx,perhaps\n", "line 2.*pinned"),
        ("a.csv", b"id,text\n1,\n", "line 2.*empty"),
        ("a.json", b"[1,", "line 1"),
        ("a.json", b'["fine", 7]', "memory 2"),
        ("a.json", b"[" * 100_000, "nested"),
        ("a.json", json.dumps({"version": 2, "memories": []}).encode(), "newer"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_refused_with_the_cause(name, data, cause):
    with pytest.raises(InputError, match=cause):
        read_entries(name, data)


def test_an_import_is_all_or_nothing_and_never_doubles(workspace, alice):
    pins = "text,pinned\nfine,no\n" + "".join(f"{'x' * 900}{n},yes\n" for n in range(3))
    with pytest.raises(InputError):
        import_entries(alice.memories, read_entries("a.csv", pins.encode()))
    assert alice.memories.list() == []

    entries = read_entries("a.txt", "\n".join(f"fact {n % 1200}" for n in range(1300)).encode())
    assert [len(import_entries(alice.memories, entries)) for _ in range(2)] == [1200, 0]
    bob = workspace.user("bob").memories
    import_entries(bob, read_entries("a.json", export_memories(alice.memories, "json").encode()))
    assert export_memories(bob, "csv") == export_memories(alice.memories, "csv")


def test_a_fact_saved_with_other_accents_or_spaces_is_already_there(alice):
    alice.memories.add("I live in Zürich")
    file = json.dumps([{"value": {"text": "I\xa0live in Zu\u0308rich"}}]).encode()
    assert import_entries(alice.memories, read_entries("m.json", file)) == []
