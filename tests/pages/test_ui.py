"""The parts of the pages that need no browser."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

from threadglass.agent.threads.catalogue.turns import TurnRow
from threadglass.pages.server.origin_policy import OriginPolicy
from threadglass.pages.ui.common.markdown import plain, reply_markdown
from threadglass.pages.ui.common.metadata_field import parse_metadata
from threadglass.pages.ui.timeline.branch_lanes import assign_lanes
from threadglass.pages.ui.timeline.word_diff import changed_words

PIECES = [
    *"![]()`$*\\\n ~<>:a1|#-",
    "```",
    "![x](u)",
    "![x]",
    "\n\n",
    "    ",
    "$$",
    "\\[",
    "\\]",
    "http://",
]
TRICKY = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


def inline_tokens(markdown):
    blocks = MarkdownIt("commonmark", {"html": False}).parse(markdown)
    return [child for block in blocks for child in block.children or []]


@given(TRICKY)
def test_a_label_renders_as_typed(text):
    tokens = inline_tokens(plain(text))
    assert {token.type for token in tokens} <= {"text"}
    assert "".join(token.content for token in tokens).replace(":small[]", "") == " ".join(
        text.split()
    )


@given(TRICKY, TRICKY)
def test_a_reply_never_holds_an_image(before, after):
    markdown = reply_markdown(f"{before}![x](u){after}")
    assert "image" not in {token.type for token in inline_tokens(markdown)}


@pytest.mark.parametrize(
    "text",
    [
        "```python\nprice = '$5' * 2*3\n```",
        "- item\n\n  ```\n  a*b*c -> $x\n  ```",
        "Use `a*b` or *stress* or **bold**: done",
        "See https://example.org/a_b~c?d=$1",
        "So $a*b*c$ holds",
        "**a**(b), *1*st and 这是**重点**内容",
        "| a | b |\n|:--|--:|",
    ],
)
def test_ordinary_markdown_is_left_alone(text):
    assert reply_markdown(text) == text


@pytest.mark.parametrize(
    "product", ["2*3*4", "2*π*r", "5!*3!*2!", "x²*y²*z", "(1+2)*-3*(4)", "2**3**2"]
)
def test_products_keep_their_stars(product):
    assert [token.content for token in inline_tokens(reply_markdown(product))] == [product]


@given(st.lists(st.integers(0, 99), min_size=1, max_size=14), st.integers(0, 99))
def test_no_branch_is_drawn_through_another_turn(picks, head):
    parents = {n: pick % n or None for n, pick in enumerate(picks, 1)}
    current, at = set(), head % len(picks) + 1
    while at:
        current.add(at)
        at = parents[at]
    lanes = assign_lanes([TurnRow(n, parents[n], 1, "") for n in reversed(parents)], current)
    assert {n for n, lane in lanes.items() if lane == 0} == current
    for child, parent in parents.items():
        assert lanes[child] not in {lanes[passed] for passed in range((parent or 0) + 1, child)}


def test_typed_metadata_keeps_its_spelling():
    typed = "run = 3\nversion = 1.10\n\nagent=007\nurl = a=b"
    assert parse_metadata(typed) == {"run": 3, "version": "1.10", "agent": "007", "url": "a=b"}


def test_money_is_not_maths():
    unescaped = re.findall(r"(?<!\\)\$", reply_markdown("$5-$10, or $3 (US$) where $r$ is $ high"))
    assert len(unescaped) == 2


@pytest.mark.parametrize(("peer", "status"), [("127.0.0.1", 200), ("192.0.2.7", 403)])
def test_another_computer_is_refused_whatever_host_it_names(peer, status):
    # In-process: the peer's address is only a field of the request.
    client = TestClient(
        OriginPolicy(PlainTextResponse("data"), False), "http://localhost", client=(peer, 1)
    )
    assert client.get("/").status_code == status


@pytest.mark.parametrize(
    "text", [">" * 3000, "- " * 900 + "x", "*a " * 900 + "b* " * 900, "[" * 900]
)
def test_a_reply_nested_too_deeply_for_the_browser_is_shown_as_code(text):
    assert reply_markdown(text) == f"```text\n{text}\n```"


def test_a_comparison_shows_the_changed_words_wherever_they_are():
    start = "word " * 5000
    was, now = changed_words(f"{start}in Bern *now* {start}", f"{start}in Oslo *now* {start}")
    assert "in :red-background[Bern] \\*now" in was
    assert now == was.replace("red-background[Bern", "green-background[Oslo")
    assert (was[0], was[-1], len(was) < 150) == ("…", "…", True)
    assert "京" in changed_words("东" * 900 + "南", "东" * 900 + "京")[1]
    assert changed_words("same", "same") == ("", "")
