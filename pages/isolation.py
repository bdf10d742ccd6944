"""The lab: check isolation, watch two chats side by side, or trace a fact."""

import streamlit as st

from pages.ui.lab_check import draw_check
from pages.ui.lab_pair import draw_pair
from pages.ui.lab_trace import draw_trace
from pages.ui.navigation import draw_navigation
from pages.ui.session import begin_page, bound

VIEWS = {
    "check": ("Isolation check", draw_check),
    "pair": ("Side by side", draw_pair),
    "trace": ("Trace a fact", draw_trace),
}

visit = begin_page("wide")
draw_navigation(visit)
view = st.query_params.get("view", "")
view = view if view in VIEWS else "check"
st.sidebar.radio(
    "Tool",
    VIEWS,
    format_func=lambda name: VIEWS[name][0],
    **bound("lab view", view, lambda name: visit.stay(view=name)),
)
title, draw = VIEWS[view]
st.title(title, anchor=False)
draw(visit)
