"""The lab: check isolation, watch two chats side by side, or trace a fact."""

import streamlit as st

from threadglass.pages.ui.common import begin_page, bound
from threadglass.pages.ui.common.navigation import draw_navigation
from threadglass.pages.ui.graph.conversation import draw_load_problem
from threadglass.pages.ui.isolation.check import draw_check
from threadglass.pages.ui.isolation.side_by_side import draw_pair
from threadglass.pages.ui.isolation.trace import draw_trace

VIEWS = {
    "check": ("Isolation check", draw_check),
    "pair": ("Side by side", draw_pair),
    "trace": ("Trace a fact", draw_trace),
}

page = begin_page("wide")
draw_navigation(page)
view = st.query_params.get("view", "")
view = view if view in VIEWS else "check"
stored = bound("lab view", view, lambda name: page.stay(view=name))
st.sidebar.radio("Tool", VIEWS, format_func=lambda name: VIEWS[name][0], **stored)
title, draw = VIEWS[view]
st.title(title, anchor=False)
if page.graph and view != "check" and not page.graph_thread.adapter.is_loaded:
    draw_load_problem(page)
else:
    draw(page)
