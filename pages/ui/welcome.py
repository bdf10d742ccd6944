"""What an empty thread shows."""

import streamlit as st

from agent.demo import DEMO_TENANT

from .composer import send
from .demo import show_demo
from .session import Visit, attempt
from .text import plain

SUGGESTIONS = ["I live in Lisbon", "What do you know about me?", "What is 4534*21345?"]


def draw_welcome(visit: Visit, model: str, *, memory: bool) -> None:
    st.header("See what an agent remembers", anchor=False)
    name = plain(visit.user.name)
    if memory:
        st.markdown(
            f"Tell it something here, then ask in a new thread. Only {name}'s threads will know."
        )
    else:
        st.markdown(
            "Long-term memory is off: this thread knows only what is said in it, and saves nothing."
        )
    with st.container(horizontal=True, gap="xsmall"):
        for text in SUGGESTIONS:
            st.button(
                plain(text), size="medium", on_click=attempt, args=(_suggest, visit, model, text)
            )
    if visit.user.tenant != DEMO_TENANT and not visit.student:
        st.button(
            "Or look around a demo with sample data",
            icon=":material/play_circle:",
            type="tertiary",
            on_click=attempt,
            args=(show_demo, visit),
        )


def _suggest(visit: Visit, model: str, text: str) -> None:
    if not (visit.thread.runs() or visit.thread.checkpoints(1)):  # else this page was out of date
        send(visit, model, text)
