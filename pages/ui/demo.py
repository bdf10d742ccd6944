"""Into the demo tenant, and out again."""

import streamlit as st

from agent.demo import START, open_demo

from .session import Visit, attempt


def show_demo(visit: Visit, reset: bool = False) -> None:
    with st.spinner("Running the sample chats"):
        open_demo(visit.workspace, reset=reset)
    visit.go(**START)


def draw_demo_controls(visit: Visit) -> None:
    with st.container(horizontal=True, gap="xsmall"):
        st.button(
            "Reset demo",
            size="small",
            help="Removes everything in the demo tenant, and makes the sample data anew.",
            on_click=attempt,
            args=(show_demo, visit, True),
        )
        st.button("Leave demo", size="small", on_click=st.query_params.clear)
