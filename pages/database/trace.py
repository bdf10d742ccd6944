"""Every place in the opened database that holds a phrase."""

from itertools import groupby

import streamlit as st

from threadglass.agent.checkpoints.database import MAX_FOUND
from threadglass.pages.ui.common import limit_of, link, plain, row, show_more
from threadglass.pages.ui.database.page import begin_database_page, follow_writes

page = begin_database_page()
st.title("Trace a phrase", anchor=False)
st.caption("It looks in all that any node wrote, in each thread's newest state, and in the store.")
phrase = st.text_input("Phrase", type="search", max_chars=500).strip()

if phrase:
    found = sorted(page.find(phrase), key=lambda place: place.thread or "")
    limit = limit_of(key := f"found {phrase}", 30)
    for thread, places in groupby(found[:limit], lambda place: place.thread):
        with st.container(border=True, gap="xsmall"):
            st.markdown("**The store**" if thread is None else f"**Thread {plain(thread)}**")
            for place in places:
                with row():
                    label = f"{plain(place.excerpt)}  \n:small[:gray[{plain(place.where)}]]"
                    st.markdown(label, width="stretch")
                    if thread is not None:
                        at = {"checkpoint": place.checkpoint} if place.checkpoint else {}
                        link("Threads", label="Open", query_params={"thread": thread} | at)
    if len(found) > limit:
        show_more(key, limit)
    elif len(found) >= MAX_FOUND:
        st.caption(f"It stopped after {MAX_FOUND} places. Try a longer phrase.")
    elif not found:
        st.info("It was not found in any of these places.")
follow_writes(page, is_searching=bool(phrase))
