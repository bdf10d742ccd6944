"""The parts of the pages that need no browser."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

from pages.ui.server import LocalOnly
from pages.ui.text import plain, reply_markdown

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
        "| a | b |\n|:--|--:|",
    ],
)
def test_ordinary_markdown_is_left_alone(text):
    assert reply_markdown(text) == text


def test_money_is_not_maths():
    unescaped = re.findall(r"(?<!\\)\$", reply_markdown("$5-$10, or $3 (US$) where $r$ is $ high"))
    assert len(unescaped) == 2


@pytest.mark.parametrize(("peer", "status"), [("127.0.0.1", 200), ("192.0.2.7", 403)])
def test_another_computer_is_refused_whatever_host_it_names(peer, status):
    # In-process: the peer's address is only a field of the request.
    client = TestClient(LocalOnly(PlainTextResponse("data")), "http://localhost", client=(peer, 1))
    assert client.get("/").status_code == status
