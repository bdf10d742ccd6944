"""The namespaces of the store as a tree to choose from."""

from collections import Counter
from dataclasses import dataclass

import streamlit as st

from agent.memory.record import Status
from agent.memory.shelf import Shelf

from .session import Visit
from .text import plain

MAX_BRANCHES = 60


@dataclass(frozen=True)
class View:
    shelf: Shelf
    is_shared: bool
    status: Status
    folder: str  # empty for all
    count: int
    may_change: bool


def draw_tree(visit: Visit) -> View:
    own, shared = visit.user.memories, visit.workspace.knowledge(visit.user.tenant)
    views: dict[str, tuple[str, View]] = {}
    for name, shelf in (("All memories", own), ("Shared knowledge", shared)):
        is_shared = shelf is shared
        may_change = not (is_shared and visit.student)
        for folder, count in list(_with_parents(shelf.namespaces()).items())[:MAX_BRANCHES]:
            indent = "\u2003" * folder.count("/") + "└ "
            label = indent + plain(folder.rpartition("/")[2]) if folder else name
            views[f"{name}/{folder}"] = (
                label,
                View(shelf, is_shared, "live", folder, count, may_change),
            )
        asides: dict[Status, str] = {"proposed": "Waiting for your answer", "deleted": "Deleted"}
        for status, label in asides.items():
            if may_change and (count := sum(shelf.namespaces(status).values())):
                views[f"{name} {status}"] = (
                    f"*{label}*",
                    View(shelf, is_shared, status, "", count, may_change),
                )
    chosen = st.radio(
        "Namespaces",
        views,
        index=list(views).index("Shared knowledge/") if "shared" in st.query_params else 0,
        format_func=lambda key: views[key][0],
        key=visit.key("namespace"),
    )
    return views[chosen][1]


def _with_parents(counts: dict[str, int]) -> dict[str, int]:
    totals = Counter({"": 0})
    for folder, count in counts.items():
        labels = folder.split("/") if folder else []
        for depth in range(len(labels) + 1):
            totals["/".join(labels[:depth])] += count
    return dict(sorted(totals.items(), key=lambda item: item[0].split("/")))
