"""Which script draws each page. That depends on what is served: our agent, your graph, or another
app's database."""

from typing import Any, NamedTuple

import streamlit as st

from .course import open_exercise
from .resources import served


class Route(NamedTuple):
    script: str
    path: str
    icon: str
    for_students: bool = True


OWNERS = {
    "Storage": Route("pages/storage.py", "storage", "database", for_students=False),
    "Class": Route("pages/classroom.py", "class", "groups", for_students=False),
}
BUILT_IN = {
    "Chat": Route("pages/chat.py", "", "forum"),
    "Memory": Route("pages/memory.py", "memory", "neurology"),
    "Lab": Route("pages/isolation.py", "isolation", "science"),
    "Lessons": Route("pages/lessons.py", "lessons", "school"),
}
OWN_GRAPH = {
    "Chat": Route("pages/graph/chat.py", "", "forum"),
    "Memory": Route("pages/graph/store.py", "memory", "neurology"),
    "Lab": BUILT_IN["Lab"],
}
DATABASE = {
    "Threads": Route("pages/database/threads.py", "", "forum"),
    "Store": Route("pages/database/store.py", "memory", "neurology"),
    "Trace": Route("pages/database/trace.py", "trace", "search"),
    "Space": Route("pages/database/space.py", "space", "database"),
}


def routes() -> dict[str, Route]:
    """By name. The first is the start page."""
    if open_exercise():
        return BUILT_IN | OWN_GRAPH | OWNERS
    if not served().graph:
        return DATABASE if served().open else BUILT_IN | OWNERS
    beside = {name: r._replace(path=f"database-{name.lower()}") for name, r in DATABASE.items()}
    return OWN_GRAPH | OWNERS | (beside if served().open else {})


def link(name: str, **options: Any) -> None:
    st.page_link(routes()[name].script, **options)


def draw_links(names: list[str], address: dict[str, str]) -> None:
    with st.grid(2, min_column_width=100, gap="xxsmall"):
        for name in names:
            icon = f":material/{routes()[name].icon}:"
            link(name, label=name, icon=icon, query_params=address, width="stretch")
