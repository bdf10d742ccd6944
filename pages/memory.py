"""The memory page: what the cross-thread store holds for one user."""

import streamlit as st

from agent.memory.transfer import export_memories
from pages.ui.memory_dialogs import add_memory, import_memories
from pages.ui.memory_list import draw_memories, draw_search_status, draw_undo
from pages.ui.memory_tree import draw_tree
from pages.ui.navigation import draw_navigation
from pages.ui.session import begin_page, bound
from pages.ui.text import plain
from pages.ui.watch import fingerprint, watch

LEARNING = {"automatic": "Automatic", "ask": "Ask first", "off": "Off"}

visit = begin_page("wide")
user, seen = visit.user, fingerprint(visit)
draw_navigation(visit)
with st.sidebar:
    view = draw_tree(visit)
    st.radio(
        "Learn from chats",
        LEARNING,
        format_func=LEARNING.__getitem__,
        **bound(visit.key("learning"), user.learning, lambda mode: setattr(user, "learning", mode)),
    )

if view.is_shared:
    st.title("Shared knowledge", anchor=False)
    who = "Only the teacher" if visit.student else "No model"
    st.caption(
        f"Every user of the tenant {plain(view.tenant)} can recall these. {who} can change them."
    )
else:
    st.title(f"What is remembered about {plain(user.name)}", anchor=False)
    st.caption(
        "Long-term memory lies outside every thread. All of this user's threads can recall it."
    )

with st.container(horizontal=True, vertical_alignment="center"):
    query = st.text_input(
        "Search memories",
        key=visit.key("memory search"),
        type="search",
        placeholder="Search as the agent does",
        label_visibility="collapsed",
        max_chars=1000,
        disabled=view.status != "live",
    )
    if view.may_change:
        st.button("Add", icon=":material/add:", type="primary", on_click=add_memory, args=(view,))
        st.button("Import", icon=":material/upload:", on_click=import_memories, args=(view.shelf,))
    with st.popover("Export", icon=":material/download:"):
        st.caption(
            f"What is remembered now, in {plain(view.folder) or 'all namespaces'}"
            + (", whatever the search finds." if query else ".")
        )
        st.download_button(
            "As JSON",
            lambda: export_memories(view.shelf, "json", view.folder),
            "memories.json",
            on_click="ignore",
        )
        st.download_button(
            "As CSV",
            lambda: export_memories(view.shelf, "csv", view.folder),
            "memories.csv",
            on_click="ignore",
        )

with st.container():
    draw_search_status(visit)
    draw_undo(visit, view)
draw_memories(visit, view, query.strip() if view.status == "live" else "")
watch(visit, seen)
