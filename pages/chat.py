"""The chat page. It draws what is stored, then follows whatever is running."""

import streamlit as st

from agent.errors import DamageError, NotFoundError
from agent.models.practice import PRACTICE
from agent.options import ThreadOptions
from agent.threads.history import Transcript
from pages.ui.composer import draw_composer, refuse
from pages.ui.conversation import draw_ending, draw_turns, turns_shown
from pages.ui.going_back import draw_left_behind, draw_past, draw_recovery
from pages.ui.live import follow, live_slot
from pages.ui.messages import draw_question
from pages.ui.model_choice import choose_model
from pages.ui.navigation import draw_navigation
from pages.ui.session import begin_page
from pages.ui.setup import draw_setup
from pages.ui.sidebar import draw_threads
from pages.ui.source import draw_source
from pages.ui.text import plain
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

# Everything else is drawn before the stream, which keeps this script busy to its end.
draw_composer(visit, options, choice, runs)
draw_navigation(visit)
draw_threads(visit)
chat, side = st.columns([2, 1], gap="medium") if with_timeline else (st.container(), None)
if side:
    with side.container(key="timeline", gap="xsmall"):
        draw_timeline(visit)

with chat:
    history, ending, live, notices = st.container(), st.empty(), live_slot(runs), st.container()
transcript = Transcript()
with history:
    if source := st.query_params.get("message"):
        draw_source(visit, source)
        st.stop()
    past = st.query_params.get("checkpoint") or None
    try:
        if past or at:
            transcript = thread.transcript(turns_shown(visit), at=past or at)
        is_rerun = bool(runs and runs[0].question is None and not past)
        draw_turns(visit, transcript, past, being_answered=is_rerun)
    except DamageError as error:
        draw_recovery(visit, error)
    except NotFoundError as error:
        st.error(f"{plain(str(error))} Nothing can be sent from here.")
        st.button("Back to the present", type="primary", on_click=visit.go)
if past:
    if transcript.checkpoint:
        with ending.container():
            draw_past(visit, transcript.checkpoint)
    st.stop()

if not started:
    with ending.container():
        draw_welcome(visit, choice.name, memory=options.memory)
elif record and transcript.checkpoint and not runs:
    with ending.container():
        if record.left_branch:
            draw_left_behind(visit)
        draw_ending(visit, record, transcript)

with notices:
    if choice.info and not choice.info.tools:
        st.caption(f"Tools are off: {plain(choice.name)} cannot call them.")
    elif choice.name == PRACTICE and not started:
        st.caption(
            "You are talking to the practice model. It follows a few rules and is not an AI."
        )
    draw_setup(visit, choice, started=started)

if runs:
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
        follow(first, to_the_end=not visit.in_dialog)

if runs and not visit.in_dialog:
    # A turn that failed before its first checkpoint left no trace in the thread.
    if first.error and (after := thread.record()) and after.head == at:
        refuse(visit, str(first.error), first.question.text if first.question else "")
    st.rerun()
elif not visit.in_dialog:
    watch(visit, seen)
