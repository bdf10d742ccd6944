"""What an empty thread shows."""

import streamlit as st

from threadglass.agent.lessons.demo_data import DEMO_TENANT

from ..common import PageContext, button, plain, row
from ..common.demo_controls import show_demo
from .composer import send

SUGGESTIONS = ["I live in Lisbon", "What do you know about me?", "What is 4534*21345?"]


def draw_welcome(page: PageContext, model: str, *, memory: bool) -> None:
    st.header("See what an agent remembers", anchor=False)
    name = plain(page.user.name)
    if memory:
        st.markdown(
            f"Tell it something here, then ask in a new thread. Only {name}'s threads will know."
        )
    else:
        st.markdown(
            "Long-term memory is off: this thread knows only what is said in it, and saves nothing."
        )
    with row(gap="xsmall"):
        for text in SUGGESTIONS:
            button(plain(text), _suggest, page, model, text, size="medium")
    if page.user.tenant != DEMO_TENANT and not page.student:
        label = "Or look around a demo with sample data"
        button(label, show_demo, page, icon=":material/play_circle:", type="tertiary")


def _suggest(page: PageContext, model: str, text: str) -> None:
    if not (page.thread.runs() or page.thread.checkpoints(1)):  # else this page was out of date
        send(page, model, text)
