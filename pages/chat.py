"""The chat page. Streamlit runs this from the top after every click.

A message is sent in `composer.py`, before this script starts. The script only draws what is stored,
and follows whatever is running.
"""

import streamlit as st
from threadglass.agent.thread_options import ThreadOptions
from threadglass.agent.threads.read_state import Transcript
from threadglass.pages.ui.chat.composer import draw_composer, give_back, was_just_sent
from threadglass.pages.ui.chat.conversation import draw_ending, draw_stored
from threadglass.pages.ui.chat.welcome import draw_welcome
from threadglass.pages.ui.common.auto_refresh import fingerprint, watch
from threadglass.pages.ui.common.navigation import draw_navigation
from threadglass.pages.ui.common.page_context import begin_page
from threadglass.pages.ui.messages.streaming import draw_runs, follow, live_slot
from threadglass.pages.ui.models.picker import choose_model
from threadglass.pages.ui.models.setup import draw_model_notices
from threadglass.pages.ui.threads.thread_list import draw_threads
from threadglass.pages.ui.timeline.panel import draw_timeline

with_timeline = st.session_state.get("timeline open", False)
page = begin_page("wide" if with_timeline else "centered")  # who this is, and which thread
thread = page.thread
shows_the_past = bool(st.query_params.get("checkpoint") or st.query_params.get("message"))

# The runs are read before the record, so a turn that ends in between is drawn exactly once.
as_drawn = fingerprint(page)
runs, record = thread.runs(), thread.record()
stored_up_to = record.head if record else None
if runs and (runs[0].begun or runs[0].at):
    stored_up_to = runs[0].at  # the running turn goes on from here
options = record.options if record else ThreadOptions()
started = bool(stored_up_to or runs)
choice = choose_model(page, started=started)

draw_composer(page, options, choice, runs)
columns = st.container(horizontal=True, gap="medium", key="chat-page")
chat = columns.container(key="chat")
side = (
    columns.container(key="timeline", gap="xsmall", width=340) if with_timeline else columns.empty()
)
history = chat.container()


def draw_all_that_is_stored() -> Transcript | None:
    draw_navigation(page)
    draw_threads(page)
    if with_timeline:
        with side:
            draw_timeline(page, running=bool(runs))
    with history:
        return draw_stored(page, stored_up_to, runs)


# A new reply's first words go before all else. At other times the stored turns must be in place
# before the live one is cleared, or it would blink.
in_a_hurry = was_just_sent() and bool(runs)
transcript = None if in_a_hurry else draw_all_that_is_stored()
with chat:
    ending, live, notices = st.empty(), live_slot(runs), st.container()

if not started and not shows_the_past:
    with ending.container():
        draw_welcome(page, choice.name, memory=options.memory)
elif record and transcript and (shows_the_past or not runs):
    with ending.container():
        draw_ending(page, record, transcript)
if shows_the_past:
    st.stop()
with notices:
    draw_model_notices(page, choice, started=started)

if runs:
    with live.container():
        reply = draw_runs(runs)
    with reply:
        # A click in an open dialog would wait for this script, so it does not stay for the end.
        later = draw_all_that_is_stored if in_a_hurry else None
        follow(
            runs[0], to_the_end=not page.in_dialog, meanwhile=later, just_opened=page.just_opened
        )

if runs and not page.in_dialog:
    # A turn that failed before its first checkpoint left no trace in the thread.
    if runs[0].error and (after := thread.record()) and after.head == stored_up_to:
        give_back(page, str(runs[0].error), runs[0].question.text if runs[0].question else "")
    st.rerun()
elif not page.in_dialog:
    watch(page, as_drawn)
