"""The memory page: what the cross-thread store holds for one user."""

from functools import partial

import streamlit as st

from threadglass.agent.memory.files.import_export import export_memories
from threadglass.pages.ui.common import begin_page, bound, button, download, plain, row
from threadglass.pages.ui.common.auto_refresh import fingerprint, watch
from threadglass.pages.ui.common.navigation import draw_navigation
from threadglass.pages.ui.memory.dialogs import add_memory, import_memories
from threadglass.pages.ui.memory.namespaces import draw_tree
from threadglass.pages.ui.memory.rows import draw_memories, draw_search_status, draw_undo

LEARNING = {"automatic": "Automatic", "ask": "Ask first", "off": "Off"}

page = begin_page("wide")
user, seen = page.user, fingerprint(page)
draw_navigation(page)
with st.sidebar:
    view = draw_tree(page)
    stored = bound(page.key("learning"), user.learning, user.account.set_learning)
    st.radio("Learn from chats", LEARNING, format_func=LEARNING.__getitem__, **stored)

if view.is_shared:
    st.title("Shared knowledge", anchor=False)
    who = "Only the teacher" if page.student else "No model"
    st.caption(
        f"Every user of the tenant {plain(view.tenant)} can recall these. {who} can change them."
    )
else:
    st.title(f"What is remembered about {plain(user.name)}", anchor=False)
    st.caption(
        "Long-term memory lies outside every thread. All of this user's threads can recall it."
    )

with row():
    query = st.text_input(
        "Search memories",
        key=page.key("memory search"),
        type="search",
        placeholder="Search as the agent does",
        label_visibility="collapsed",
        max_chars=1000,
        disabled=view.status != "live",
    )
    if view.may_change:
        button("Add", add_memory, view, icon=":material/add:", type="primary")
        button("Import", import_memories, view.collection, icon=":material/upload:")
    with st.popover("Export", icon=":material/download:"):
        st.caption(
            f"What is remembered now, in {plain(view.folder) or 'all namespaces'}"
            + (", whatever the search finds." if query else ".")
        )
        for kind in ("json", "csv"):
            content = partial(export_memories, view.collection, kind, view.folder)
            download(f"As {kind.upper()}", content, f"memories.{kind}")

with st.container():
    draw_search_status(page)
    draw_undo(page, view)
draw_memories(page, view, query.strip() if view.status == "live" else "")
watch(page, seen)
