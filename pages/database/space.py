"""Which threads and channels take the space in the opened database."""

import streamlit as st

from threadglass import Database
from threadglass.agent.upkeep.usage import in_units
from threadglass.pages.ui.common.table import draw_table
from threadglass.pages.ui.database.page import begin_database_page

SHOWN = 25

page = begin_database_page()
st.title("Space", anchor=False)
with st.spinner("Measuring"):
    by_thread, by_channel = page.ask(Database.sizes)
total = by_thread.total()
counts = {thread.id: thread.checkpoints for thread in page.ask(Database.threads)}

with st.container(horizontal=True):
    st.metric("Checkpoints and writes", in_units(total))
    st.metric("Threads", f"{len(counts):,}")
    st.metric("Checkpoints", f"{sum(counts.values()):,}")
threads, channels = st.tabs(["The largest threads", "The largest channels"])
with threads:
    rows = [(id_, counts.get(id_, 0), in_units(size)) for id_, size in by_thread.most_common(SHOWN)]
    draw_table(["thread_id", "Checkpoints", "Size"], rows)
with channels:
    largest = by_channel.most_common(SHOWN)
    shares = [(name, in_units(size), f"{size / (total or 1):.0%}") for name, size in largest]
    draw_table(["Channel", "Size", "Share"], shares)
