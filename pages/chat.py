"""The chat page. It draws what is stored, and follows whatever is running."""

import streamlit as st

from agent.options import ThreadOptions
from pages.ui.composer import draw_composer, refuse
from pages.ui.conversation import draw_stored
from pages.ui.live import follow, live_slot
from pages.ui.messages import draw_question
from pages.ui.model_choice import choose_model
from pages.ui.navigation import draw_navigation
from pages.ui.session import begin_page
from pages.ui.setup import draw_model_notices
from pages.ui.sidebar import draw_threads
from pages.ui.timeline import draw_timeline
from pages.ui.watch import fingerprint, watch
from pages.ui.welcome import draw_welcome

with_timeline = st.session_state.get("timeline open", False)
visit = begin_page("wide" if with_timeline else "centered")
thread = visit.thread

# Read in this order, a turn that ends meanwhile is drawn once: never twice, never not at all.
seen = fingerprint(visit)
runs, record = thread.runs(), thread.record()
at = record.head if record else None
if runs and (runs[0].begun or runs[0].at):
    at = runs[0].at
options = record.options if record else ThreadOptions()
started = bool(at or runs)
choice = choose_model(visit, options, started=started)
is_present = not (st.query_params.get("checkpoint") or st.query_params.get("message"))

draw_composer(visit, options, choice, runs)
chat, side = st.columns([2, 1], gap="medium") if with_timeline else (st.container(), None)
with chat:
    history, ending, live, notices = st.container(), st.empty(), live_slot(runs), st.container()


def draw_the_rest() -> None:
    draw_navigation(visit)
    draw_threads(visit)
    with history:
        draw_stored(visit, record, at, runs, ending)
    if is_present:
        if not started:
            with ending.container():
                draw_welcome(visit, choice.name, memory=options.memory)
        with notices:
            draw_model_notices(visit, choice, started=started)
    if side:
        with side.container(key="timeline", gap="xsmall"):
            draw_timeline(visit)


if runs and is_present:
    with live.container():
        first, *waiting = runs
        if first.question:
            draw_question(first.question)
        reply = st.container()
        for run in waiting:
            if run.question:
                draw_question(run.question)
                st.caption("Waiting for the reply above")
    with reply:
        # The stream keeps this script busy to its end, so all else is drawn in its first pause.
        follow(first, to_the_end=not visit.in_dialog, meanwhile=draw_the_rest)
    if not visit.in_dialog:
        # A turn that failed before its first checkpoint left no trace in the thread.
        if first.error and (after := thread.record()) and after.head == at:
            refuse(visit, str(first.error), first.question.text if first.question else "")
        st.rerun()
else:
    draw_the_rest()
    if is_present and not visit.in_dialog:
        watch(visit, seen)
