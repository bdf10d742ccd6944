"""The store of the opened database."""

import streamlit as st

from threadglass import Database
from threadglass.pages.ui.common import limit_of, plain, show_more
from threadglass.pages.ui.database.page import begin_database_page, follow_writes
from threadglass.pages.ui.state.store_items import (
    ITEMS_AT_FIRST,
    choose_namespace,
    draw_item_value,
    item_name,
)

page = begin_database_page()
with st.sidebar:
    namespace, count = choose_namespace(page.ask(Database.store_namespaces), "namespace")

st.title("Store", anchor=False)
limit = limit_of(key := f"items {namespace}", ITEMS_AT_FIRST)
for item in page.ask(Database.store_items, namespace, limit):
    with st.container(border=True, gap="xsmall"):
        st.markdown(item_name(item.namespace, item.key))
        draw_item_value(item.value)
        st.caption(f"Last written {plain(item.updated_at)}")
if count > limit:
    show_more(key, limit, f"Show more of the {count:,} items")
elif not count:
    st.info("This database holds no store items. An app may keep its store in another one.")
follow_writes(page)
