"""The start of a text, on one line."""

import re

PREVIEW_LENGTH = 60


def preview(text: str, length: int = PREVIEW_LENGTH) -> str:
    line = re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text.lstrip()[: length * 4]).strip()
    return line if len(line) <= length else line[: length - 1].rstrip() + "…"
