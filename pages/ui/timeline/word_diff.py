"""Two versions of a text, cut down to the words that differ and a few around them."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from ..common import plain

CONTEXT_WORDS = 8
MAX_COMPARED = 2000  # words; matching is quadratic, and the first changes are enough to show
CHANGES_SHOWN = 8
CHANGE_LENGTH = 300


def changed_words(old: str, new: str) -> tuple[str, str]:
    """Markdown for each, with what differs marked. Empty if the words are the same."""
    sides = old.split(), new.split()
    start = max(_shared(*sides) - CONTEXT_WORDS - 1, 0)
    end = max(_shared(*(side[start:][::-1] for side in sides)) - CONTEXT_WORDS - 1, 0)
    first, second = (side[start : len(side) - end][:MAX_COMPARED] for side in sides)
    groups = [*SequenceMatcher(None, first, second).get_grouped_opcodes(CONTEXT_WORDS)]
    was, now = ([] if not groups or groups[0][0][1] == 0 else ["…"] for _ in sides)
    for group in groups[:CHANGES_SHOWN]:
        for kind, from_a, to_a, from_b, to_b in group:
            before, after = " ".join(first[from_a:to_a]), " ".join(second[from_b:to_b])
            # In a script without spaces, a whole sentence is one word.
            skip = 0 if kind == "equal" else max(_shared(before, after) - 40, 0)
            was.append(_shown(before, skip, "" if kind == "equal" else "red"))
            now.append(_shown(after, skip, "" if kind == "equal" else "green"))
        if group[-1][2] < len(sides[0]) - start:
            was.append("…")
            now.append("…")
    return " ".join(was), " ".join(now)


def _shared(first: Sequence[str], second: Sequence[str]) -> int:
    """The length of their common start."""
    differences = (n for n, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differences, min(len(first), len(second)))


def _shown(text: str, skip: int, colour: str) -> str:
    rest = "…" if len(text) > skip + CHANGE_LENGTH else ""
    words = plain(("…" if skip else "") + text[skip : skip + CHANGE_LENGTH] + rest)
    return f":{colour}-background[{words}]" if colour and words else words
