"""The memory page for a graph of your own: its store, now or at any checkpoint."""

import streamlit as st

from threadglass.pages.ui.common import (
    PageContext,
    begin_page,
    button,
    limit_of,
    plain,
    row,
    show_more,
)
from threadglass.pages.ui.common.auto_refresh import watch
from threadglass.pages.ui.common.navigation import draw_navigation
from threadglass.pages.ui.graph.store import add_item, draw_items, visible_to
from threadglass.pages.ui.state.store_items import ITEMS_AT_FIRST, choose_namespace
from threadglass.pages.ui.timeline.time_travel import choose_step


def last_write(page: PageContext) -> int:
    return page.graph_thread.adapter.store.history.clock()


page = begin_page("wide")
history, seen, profile = page.graph_thread.adapter.store.history, last_write(page), visible_to(page)
draw_navigation(page)

with st.sidebar:
    if not page.student and st.toggle(f"Only what {plain(page.user.name)} wrote", key="only own"):
        profile = found.id if (found := page.user.account.find()) else -1
    step = choose_step(page, "As it was at", None) if page.thread.checkpoints(1) else None
    at = page.thread.checkpoint(step).created_at if step else None
    namespace, count = choose_namespace(history.namespaces(profile, at), page.key("namespace"))

st.title("The graph's store", anchor=False)
whose = "You see what your own chats wrote." if page.student else "Any run can reach all of it."
st.caption(f"It lies outside every thread. {whose}")
with row():
    words = st.text_input(
        "Search the store",
        key=page.key("store search"),
        type="search",
        placeholder="Search keys and values",
        label_visibility="collapsed",
        max_chars=200,
    )
    if at is None:
        button("Add", add_item, page, namespace, icon=":material/add:", type="primary")

limit = limit_of(key := page.key(f"items {namespace}"), ITEMS_AT_FIRST)
items = history.items(namespace, profile=profile, at=at, words=words, limit=limit + 1)
draw_items(page, items[:limit], may_change=at is None)
if len(items) > limit:
    show_more(key, limit, "Show more" if words else f"Show more of the {count:,} items")
elif words and not items:
    st.info("No key or value has these words.")
elif not items:
    st.info("It was empty then." if at else "Items appear here when a node calls `store.put`.")
watch(page, seen, last_write)
