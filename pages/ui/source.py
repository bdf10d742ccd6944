"""The turn that a memory came from, opened by its link on the memory page."""

import streamlit as st

from agent.state import split_turns

from .messages import draw_question, draw_reply, reply_box
from .session import Visit


def draw_source(visit: Visit, message_id: str) -> None:
    turns = split_turns(visit.thread.messages())
    if turn := next((turn for turn in turns if turn[0].id == message_id), None):
        st.caption(
            f"The memory came from this message: turn {turns.index(turn) + 1} of {len(turns)}."
        )
        draw_question(turn[0])
        with reply_box():
            draw_reply(turn)
    elif turns:
        st.info("That message is on another branch of this thread.")
    else:
        st.info("The thread that held that message has been deleted.")
    st.button("Show the whole thread", type="primary", on_click=visit.go)
