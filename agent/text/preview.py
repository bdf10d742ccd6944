"""Showing a text: its start on one line, or all of it in Markdown."""

import re

PREVIEW_LENGTH = 60


def preview(text: str, length: int = PREVIEW_LENGTH) -> str:
    line = re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text.lstrip()[: length * 4]).strip()
    return line if len(line) <= length else line[: length - 1].rstrip() + "…"


def fenced(text: str) -> str:
    """As a block of Markdown that shows it letter for letter."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"
