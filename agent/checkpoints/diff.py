"""What differs between two states."""

import json
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from ..messages.values import plain_value

ABSENT = object()


class Change(NamedTuple):
    path: str  # such as `plan.steps[2]`
    before: Any  # ABSENT if it was added
    after: Any  # ABSENT if it was removed


def diff(before: Any, after: Any) -> list[Change]:
    return [*_diff("", plain_value(before), plain_value(after))]


def _diff(path: str, before: Any, after: Any) -> Iterator[Change]:
    if before is ABSENT and isinstance(after, list) and after:
        before = []
    if isinstance(before, dict) and isinstance(after, dict):
        for name in before | after:
            inner = f"{path}.{name}" if path else name
            yield from _diff(inner, before.get(name, ABSENT), after.get(name, ABSENT))
    elif isinstance(before, list) and isinstance(after, list):
        yield from _diff_lists(path, before, after)
    elif (type(before), before) != (type(after), after):
        yield Change(path, before, after)


def _diff_lists(path: str, before: list[Any], after: list[Any]) -> Iterator[Change]:
    """Items are matched first, so that removing one does not make all later ones differ."""
    old, new = ([*map(_identity, items)] for items in (before, after))
    for kind, a, a_end, b, b_end in SequenceMatcher(None, old, new).get_opcodes():
        if kind == "equal" or (a_end - a == b_end - b and not old[a].startswith("id ")):
            for i, j in zip(range(a, a_end), range(b, b_end), strict=True):
                yield from _diff(f"{path}[{j}]", before[i], after[j])
        else:
            yield from (Change(f"{path}[{i}]", before[i], ABSENT) for i in range(a, a_end))
            yield from (Change(f"{path}[{j}]", ABSENT, after[j]) for j in range(b, b_end))


def _identity(item: Any) -> str:
    return f"id {item['id']}" if isinstance(item, dict) and item.get("id") else json.dumps(item)
