"""The chat page. Streamlit runs this from the top after every click.

A message is sent in `composer.py`, before this script starts. The script only draws what is stored,
and follows whatever is running.
"""

import streamlit as st

from agent.options import ThreadOptions
from agent.threads.history import Transcript
from pages.ui.composer import draw_composer, give_back, was_just_sent
from pages.ui.conversation import draw_ending, draw_stored
from pages.ui.live import draw_runs, follow, live_slot
from pages.ui.model_choice import choose_model
from pages.ui.navigation import draw_navigation
from pages.ui.session import begin_page
from pages.ui.setup import draw_model_notices
from pages.ui.sidebar import draw_threads
from pages.ui.timeline import draw_timeline
from pages.ui.watch import fingerprint, watch
from pages.ui.welcome import draw_welcome

with_timeline = st.session_state.get("timeline open", False)
visit = begin_page("wide" if with_timeline else "centered")  # who this is, and which thread
thread = visit.thread
shows_the_past = bool(st.query_params.get("checkpoint") or st.query_params.get("message"))

# The runs are read before the record, so a turn that ends in between is drawn exactly once.
as_drawn = fingerprint(visit)
runs, record = thread.runs(), thread.record()
stored_up_to = record.head if record else None
if runs and (runs[0].begun or runs[0].at):
    stored_up_to = runs[0].at  # the running turn goes on from here
options = record.options if record else ThreadOptions()
started = bool(stored_up_to or runs)
choice = choose_model(visit, started=started)

draw_composer(visit, options, choice, runs)
page = st.container(horizontal=True, gap="medium", key="chat-page")
chat = page.container(key="chat")
side = page.container(key="timeline", gap="xsmall", width=340) if with_timeline else page.empty()
history = chat.container()


def draw_all_that_is_stored() -> Transcript | None:
    draw_navigation(visit)
    draw_threads(visit)
    if with_timeline:
        with side:
            draw_timeline(visit, running=bool(runs))
    with history:
        return draw_stored(visit, stored_up_to, runs)


# A new reply's first words go before all else. At other times the stored turns must be in place
# before the live one is cleared, or it would blink.
in_a_hurry = was_just_sent() and bool(runs)
transcript = None if in_a_hurry else draw_all_that_is_stored()
with chat:
    ending, live, notices = st.empty(), live_slot(runs), st.container()

if not started and not shows_the_past:
    with ending.container():
        draw_welcome(visit, choice.name, memory=options.memory)
elif record and transcript and (shows_the_past or not runs):
    with ending.container():
        draw_ending(visit, record, transcript)
if shows_the_past:
    st.stop()
with notices:
    draw_model_notices(visit, choice, started=started)

if runs:
    with live.container():
        reply = draw_runs(runs)
    with reply:
        # A click in an open dialog would wait for this script, so it does not stay for the end.
        later = draw_all_that_is_stored if in_a_hurry else None
        follow(
            runs[0], to_the_end=not visit.in_dialog, meanwhile=later, just_opened=visit.just_opened
        )

if runs and not visit.in_dialog:
    # A turn that failed before its first checkpoint left no trace in the thread.
    if runs[0].error and (after := thread.record()) and after.head == stored_up_to:
        give_back(visit, str(runs[0].error), runs[0].question.text if runs[0].question else "")
    st.rerun()
elif not visit.in_dialog:
    watch(visit, as_drawn)
