"""The chat page for a graph of your own. It is laid out as `pages/chat.py` is."""

from functools import partial

import streamlit as st

from threadglass.agent.graphs.custom.turns import GraphTurn
from threadglass.pages.server.resources import served
from threadglass.pages.server.routes import routes
from threadglass.pages.ui.chat.composer import (
    do_as_the_box_would,
    draw_controls,
    message_box,
    shows_timeline,
    start_turn,
)
from threadglass.pages.ui.chat.screen import ChatScreen
from threadglass.pages.ui.chat.thread_view import ThreadView
from threadglass.pages.ui.common import begin_page, button, row
from threadglass.pages.ui.common.auto_refresh import watch
from threadglass.pages.ui.common.navigation import draw_navigation
from threadglass.pages.ui.graph.conversation import (
    draw_ending,
    draw_load_problem,
    draw_turns,
    draw_welcome,
)
from threadglass.pages.ui.graph.forms import (
    draw_input_form,
    edit_breakpoints,
    edit_context,
    send_input,
)
from threadglass.pages.ui.threads.thread_list import draw_threads

if served().open and "user" not in st.query_params:  # the opened database is the start page
    st.switch_page(routes()["Threads"].script, query_params=st.query_params.to_dict())

page = begin_page("wide" if shows_timeline() else "centered")
chat, adapter = ThreadView(page), page.graph_thread.adapter

if not adapter.is_loaded:
    draw_navigation(page)
    draw_load_problem(page)
    watch(page, chat.fingerprint)
    st.stop()

settings = {"Context": edit_context, "Breakpoints": edit_breakpoints}
if adapter.is_chat:
    message_box(page, f"Message in {page.thread.id}", partial(start_turn, page))
    settings["Send a whole input"] = send_input
with st.bottom, row():
    if chat.started and not adapter.is_chat:
        button("New input", send_input, page, type="primary", icon=":material/play_arrow:")
    draw_controls(page, chat, settings)
screen = ChatScreen(page, chat)


def draw_saved() -> GraphTurn | None:
    draw_navigation(page)
    draw_threads(page)
    with screen.messages:
        last_turn = draw_turns(page, chat)
    screen.draw_timeline()
    return last_turn


last_turn = screen.draw_unless_just_sent(draw_saved)

if chat.shows_the_past or not chat.runs:
    with screen.footer():
        if not chat.started:
            draw_welcome(page)
            if not adapter.is_chat:
                draw_input_form(page)
        elif chat.record and last_turn:
            draw_ending(page, chat.record, last_turn)

if not chat.shows_the_past:
    with screen.notices():
        draw_load_problem(page)
        if not adapter.is_chat:
            do_as_the_box_would(page, chat)
    screen.follow()
