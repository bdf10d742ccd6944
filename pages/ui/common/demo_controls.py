"""Into the demo tenant, and out again."""

import streamlit as st

from threadglass.agent.lessons.demo_data import START, open_demo

from .page_context import PageContext
from .widgets import button, row


def show_demo(page: PageContext, reset: bool = False) -> None:
    with st.spinner("Running the sample chats"):
        open_demo(page.workspace, reset=reset)
    page.go(**START)


def draw_demo_controls(page: PageContext) -> None:
    with row(gap="xsmall"):
        hint = "Removes everything in the demo tenant, and makes the sample data anew."
        button("Reset demo", show_demo, page, True, size="small", help=hint)
        st.button("Leave demo", size="small", on_click=st.query_params.clear)
