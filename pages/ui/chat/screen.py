"""Where and in which order the chat page is drawn, so that replies start fast and nothing blinks.

While a script runs, Streamlit keeps showing the last run's elements until each is replaced.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from threadglass import Run

from ..common import PageContext
from ..common.auto_refresh import watch
from ..messages.stored import draw_question
from ..messages.streaming import follow
from ..timeline.activity import ActivityView
from ..timeline.panel import draw_timeline
from .composer import give_back, shows_timeline, was_just_sent
from .thread_view import ThreadView

T = TypeVar("T")


class ChatScreen:
    def __init__(self, page: PageContext, chat: ThreadView) -> None:
        self._page, self._chat = page, chat
        self._later: Callable[[], object] | None = None
        columns = st.container(horizontal=True, gap="medium", key="chat-page")
        self._column = columns.container(key="chat")
        side = partial(columns.container, key="timeline", gap="xsmall", width=360)
        self._timeline = side() if shows_timeline() else columns.empty()
        self._activity = ActivityView(page, chat.runs[0] if chat.runs else None)
        self._has_activity = False
        self.messages = self._column.container()

    def draw_timeline(self) -> None:
        if shows_timeline():
            self._draw_activity()
            with self._timeline:
                draw_timeline(self._page, running=bool(self._chat.runs))

    def draw_unless_just_sent(self, draw: Callable[[], T]) -> T | None:
        """Just after a message is sent, the reply goes first, and `draw` waits.

        Usually all else on the screen is still right, and is then drawn only once, after the reply.
        """
        chat, drawn = self._chat, None
        is_sent = was_just_sent() and bool(chat.runs)
        is_on_screen = st.session_state.pop("on screen", False) == self._view()
        if not is_sent:
            drawn = draw()
        # Only now is the last streamed turn cleared. Any earlier, it would blink.
        with self._column:
            self._footer, self._live = st.empty(), _live_slot(chat.runs)
            self._notices = st.container()
        if is_sent and is_on_screen and len(chat.runs) == 1:
            self._stream(self._draw_activity)
            chat.read_again()
            self._activity.end()
            drawn = draw()
            self._live.empty()
        elif is_sent:
            self._later = draw
        if not (chat.runs or chat.shows_the_past):
            st.session_state["on screen"] = self._view()
        return drawn

    def _view(self) -> object:
        return self._chat.stored_up_to and (self._page.key(""), self._chat.stored_up_to)

    def _draw_activity(self) -> None:
        if shows_timeline() and not self._has_activity:
            self._has_activity = True
            with self._timeline:
                self._activity.draw()

    def _stream(self, meanwhile: Callable[[], object] | None) -> None:
        page, chat, run = self._page, self._chat, self._chat.runs[0]
        with self._live.container(), _draw_questions(chat.runs):
            follow(page, run, meanwhile=meanwhile, on_frame=self._activity.refresh)
        # A turn that failed before its first checkpoint has stored nothing, so return its message.
        if run.error and (after := page.thread.record()) and after.head == chat.stored_up_to:
            give_back(page, str(run.error), run.question.text if run.question else "")
        if not page.in_dialog and (run.error or page.thread.runs()):
            st.rerun()

    def footer(self) -> DeltaGenerator:
        return self._footer.container()

    def notices(self) -> DeltaGenerator:
        return self._notices

    def follow(self) -> None:
        page, chat = self._page, self._chat
        if chat.runs:
            self._stream(self._later)
        if page.in_dialog:  # a rerun would close it
            return
        if chat.runs:
            st.rerun()
        watch(page, chat.fingerprint)


def _live_slot(runs: Sequence[Run]) -> DeltaGenerator:
    """Runs alternate between two slots, so that the last one's elements are cleared at once."""
    last, side = st.session_state.get("live slot", (None, 0))
    if runs and runs[0] is not last:
        side = 1 - side
        st.session_state["live slot"] = (runs[0], side)
    return [st.empty(), st.empty()][int(side)]


def _draw_questions(runs: Sequence[Run]) -> DeltaGenerator:
    """Draws the messages that are not stored yet. Returns the place for the first one's reply."""
    if runs[0].question:
        draw_question(runs[0].question)
    reply = st.container()
    for run in runs[1:]:
        if run.question:
            draw_question(run.question)
            st.caption("Waiting for the reply above")
    return reply
