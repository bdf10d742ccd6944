"""The memory page: what the cross-thread store holds for one user."""

import streamlit as st
from threadglass.agent.memory.files.import_export import export_memories
from threadglass.pages.ui.common.auto_refresh import fingerprint, watch
from threadglass.pages.ui.common.markdown import plain
from threadglass.pages.ui.common.navigation import draw_navigation
from threadglass.pages.ui.common.page_context import begin_page, bound
from threadglass.pages.ui.memory.dialogs import add_memory, import_memories
from threadglass.pages.ui.memory.namespaces import draw_tree
from threadglass.pages.ui.memory.rows import draw_memories, draw_search_status, draw_undo

LEARNING = {"automatic": "Automatic", "ask": "Ask first", "off": "Off"}

page = begin_page("wide")
user, seen = page.user, fingerprint(page)
draw_navigation(page)
with st.sidebar:
    view = draw_tree(page)
    st.radio(
        "Learn from chats",
        LEARNING,
        format_func=LEARNING.__getitem__,
        **bound(page.key("learning"), user.learning, lambda mode: setattr(user, "learning", mode)),
    )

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

with st.container(horizontal=True, vertical_alignment="center"):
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
        st.button("Add", icon=":material/add:", type="primary", on_click=add_memory, args=(view,))
        st.button(
            "Import", icon=":material/upload:", on_click=import_memories, args=(view.collection,)
        )
    with st.popover("Export", icon=":material/download:"):
        st.caption(
            f"What is remembered now, in {plain(view.folder) or 'all namespaces'}"
            + (", whatever the search finds." if query else ".")
        )
        st.download_button(
            "As JSON",
            lambda: export_memories(view.collection, "json", view.folder),
            "memories.json",
            on_click="ignore",
        )
        st.download_button(
            "As CSV",
            lambda: export_memories(view.collection, "csv", view.folder),
            "memories.csv",
            on_click="ignore",
        )

with st.container():
    draw_search_status(page)
    draw_undo(page, view)
draw_memories(page, view, query.strip() if view.status == "live" else "")
watch(page, seen)
