"""The namespaces of the store as a tree to choose from."""

from collections import Counter
from dataclasses import dataclass
from functools import partial

import streamlit as st

from threadglass import MemoryCollection
from threadglass.agent.memory.memory import Status

from ..common import PageContext, plain

MAX_BRANCHES = 60


@dataclass(frozen=True)
class View:
    collection: MemoryCollection
    is_shared: bool
    may_change: bool
    tenant: str  # whose shared knowledge is offered
    status: Status
    folder: str  # empty for all
    count: int


def draw_tree(page: PageContext) -> View:
    # The teacher reaches a class's knowledge without becoming one of its students.
    tenant = (not page.student and st.query_params.get("tenant")) or page.user.tenant
    own, shared = page.user.memories, page.workspace.knowledge(tenant)
    views: dict[str, tuple[str, View]] = {}
    further: dict[str, tuple[list[str], str]] = {}
    for name, collection in (("All memories", own), ("Shared knowledge", shared)):
        is_shared = collection is shared
        may_change = not (is_shared and page.student)
        view = partial(View, collection, is_shared, may_change, tenant)
        counts = _with_parents(collection.namespaces())
        folders = [*counts][:MAX_BRANCHES]
        if len(counts) > MAX_BRANCHES:
            key = page.key(f"more namespaces {name}")
            further[key] = [*counts][MAX_BRANCHES:], name
            folders += [folder for folder in further[key][0] if folder == st.session_state.get(key)]
        for folder in folders:
            indent = "\u2003" * folder.count("/") + "└ "
            label = indent + plain(folder.rpartition("/")[2]) if folder else name
            views[f"{name}/{folder}"] = label, view("live", folder, counts[folder])
        asides: dict[Status, str] = {"proposed": "Waiting for your answer", "deleted": "Deleted"}
        for status, label in asides.items():
            if may_change and (count := sum(collection.namespaces(status).values())):
                views[f"{name} {status}"] = f"*{label}*", view(status, "", count)
    chosen = st.radio(
        "Namespaces",
        views,
        index=list(views).index("Shared knowledge/") if "shared" in st.query_params else 0,
        format_func=lambda key: views[key][0],
        key=page.key("namespace"),
    )
    for key, (folders, name) in further.items():
        label = f"{name}: {len(folders):,} more namespaces"
        st.selectbox(label, folders, None, key=key, on_change=_choose, args=(page, key, name))
    return views[chosen][1]


def _choose(page: PageContext, key: str, name: str) -> None:
    st.session_state[page.key("namespace")] = f"{name}/{st.session_state[key] or ''}"


def _with_parents(counts: dict[str, int]) -> dict[str, int]:
    totals = Counter({"": 0})
    for folder, count in counts.items():
        labels = folder.split("/") if folder else []
        for depth in range(len(labels) + 1):
            totals["/".join(labels[:depth])] += count
    return dict(sorted(totals.items(), key=lambda item: item[0].split("/")))
