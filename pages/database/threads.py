"""A thread of the opened database: its messages or its state, and its checkpoints."""

import streamlit as st

from threadglass.agent.checkpoints.history import chat_field
from threadglass.agent.messages.values import messages_in
from threadglass.pages.ui.common import errors_shown, plain
from threadglass.pages.ui.database.page import begin_database_page, follow_writes
from threadglass.pages.ui.database.thread import draw_chat, draw_ending, draw_thread_list
from threadglass.pages.ui.database.timeline import draw_checkpoints
from threadglass.pages.ui.state.values import draw_fields

page = begin_database_page()
thread = draw_thread_list(page)

if thread is None:
    st.info("This database has no threads yet. They appear here as they are written.")
else:
    history = page.database.history(thread)
    columns = st.container(horizontal=True, gap="medium", key="chat-page")
    with columns.container(key="chat"), errors_shown():
        st.subheader(plain(thread), anchor=False)
        saved = history.get(st.query_params.get("checkpoint") or None)
        values = history.values(saved)
        messages = messages_in(values.pop(chat_field(values), None))
        draw_chat(messages, thread)
        with st.expander("The rest of the state") if messages and values else st.container():
            draw_fields(values)
        draw_ending(page, history, saved)
    with columns.container(key="timeline", gap="xsmall", width=360), errors_shown():
        draw_checkpoints(page, history)

follow_writes(page)
