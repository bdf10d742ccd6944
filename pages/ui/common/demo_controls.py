"""Into the demo tenant, and out again."""

import streamlit as st
from threadglass.agent.lessons.demo_data import START, open_demo

from .page_context import PageContext, attempt


def show_demo(page: PageContext, reset: bool = False) -> None:
    with st.spinner("Running the sample chats"):
        open_demo(page.workspace, reset=reset)
    page.go(**START)


def draw_demo_controls(page: PageContext) -> None:
    with st.container(horizontal=True, gap="xsmall"):
        st.button(
            "Reset demo",
            size="small",
            help="Removes everything in the demo tenant, and makes the sample data anew.",
            on_click=attempt,
            args=(show_demo, page, True),
        )
        st.button("Leave demo", size="small", on_click=st.query_params.clear)
