"""Browsing a store: its namespaces as a tree, and its items."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from threadglass.agent.accounts.keys import Namespace
from threadglass.agent.text.preview import preview

from ..common import plain
from .values import draw_fields, draw_value

MAX_BRANCHES = 30
ITEMS_AT_FIRST = 20


def choose_namespace(counts: Mapping[Namespace, int], key: str) -> tuple[Namespace, int]:
    """With the number of items in it and below it."""
    totals = Counter[Namespace]({(): 0})
    for namespace, count in counts.items():
        totals.update({namespace[:depth]: count for depth in range(len(namespace) + 1)})
    names = {".".join(name): name for name in sorted(totals)}

    def branch(path: str) -> str:
        indent = "\u2003" * (len(name := names[path]) - 1)
        return f"{indent}└ {plain(preview(name[-1], 20))}" if name else "All namespaces"

    if len(names) <= MAX_BRANCHES:
        chosen = st.radio("Namespaces", names, format_func=branch, key=key)
    else:
        chosen = st.selectbox(
            "Namespaces", names, format_func=lambda p: "/".join(names[p]) or "All", key=key
        )
    return names[chosen], totals[names[chosen]]


def item_name(namespace: Sequence[str], key: str) -> str:
    return f":gray-badge[{plain('/'.join(namespace))}] **{plain(key) or 'no key'}**"


def draw_item_value(value: Any) -> None:
    if isinstance(value, dict) and 0 < len(value) <= 8:
        draw_fields(value)
    else:
        draw_value(value)
