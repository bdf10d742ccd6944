"""The turn that a memory came from, opened by its link on the memory page."""

import streamlit as st

from threadglass.agent.messages.chat import split_turns

from ..common import PageContext
from ..messages.stored import draw_question, draw_reply, reply_box


def draw_source(page: PageContext, message_id: str) -> None:
    thread, asking = page.thread, page.thread.timeline.all_turns(message_id)
    for at in [None, *(turn.tip for turn in asking[:1])]:
        turns = split_turns(thread.messages(at=at))
        if turn := next((turn for turn in turns if turn[0].id == message_id), None):
            where = f"turn {turns.index(turn) + 1} of {'another branch' if at else len(turns)}"
            st.caption(f"The memory came from this message: {where}.")
            draw_question(turn[0])
            with reply_box():
                draw_reply(turn)
            label = "Show that branch" if at else "Show the whole thread"
            st.button(label, type="primary", on_click=page.go, kwargs={"checkpoint": at})
            return
    st.info("That message is gone: its thread has been cleared or deleted.")
    st.button("Show the whole thread", type="primary", on_click=page.go)
