"""How the practice model answers the questions in memory/learning/questions.py."""

import json
import re
from collections.abc import Collection

from .english import Statement, is_not_ones_own, statements, stating


def verdict(fields: Collection[str], case: str) -> str:
    """It knows a question by the fields that are asked for. The case quotes its texts as JSON."""
    *others, text = map(json.loads, re.findall(r'"(?:[^"\\]|\\.)*"', case))
    # "No, …" and "Actually, …" make a correction of what might not have been one.
    insists = bool(re.match(r"(?i)no,|actually\b", text))
    kinds = {s.only_one for s in statements(text) if s.only_one and (s.corrects or insists)}
    corrected = [old for old in others if kinds & {s.only_one for s in statements(old)}]
    # It replaces all of a memory only if that says nothing else.
    is_all = bool(corrected) and len(stating(corrected[0])) == 1
    answers = {
        "label": _label(text),
        "note": next(iter(corrected), "none"),
        "first": "the same" if is_all else "more",
        "second": "the same" if "first" in fields else "clear",
        "verdict": "replaced" if corrected else "both true",
        "word": "instead" if corrected else "also",
        "meant": _meant(others, text),
    }
    return json.dumps({field: answers[field] for field in fields}, ensure_ascii=False)


def _label(text: str) -> str:
    if is_not_ones_own(text):
        return "editing"
    if any(statement.is_lasting for statement in statements(text)):
        return "memo"
    return "chat"


def _meant(notes: list[str], words: str) -> str:
    found = [
        note
        for note in notes
        if all(s.answers(words) for s in statements(note) or [Statement(note, True)])
    ]
    return found[0] if len(found) == 1 else "none"
