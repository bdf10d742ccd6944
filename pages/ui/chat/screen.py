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
        self.messages = self._column.container()

    def draw_timeline(self) -> None:
        if shows_timeline():
            with self._timeline:
                self._activity.draw()
                draw_timeline(self._page, running=bool(self._chat.runs))

    def draw_unless_just_sent(self, draw: Callable[[], T]) -> T | None:
        """Just after a message is sent, the reply's first words go first, and `draw` waits."""
        self._later = draw if was_just_sent() and self._chat.runs else None
        drawn = None if self._later else draw()
        # Only now is the last streamed turn cleared. Any earlier, it would blink.
        with self._column:
            self._footer, self._live = st.empty(), _live_slot(self._chat.runs)
            self._notices = st.container()
        return drawn

    def footer(self) -> DeltaGenerator:
        return self._footer.container()

    def notices(self) -> DeltaGenerator:
        return self._notices

    def follow(self) -> None:
        page, chat = self._page, self._chat
        if chat.runs:
            with self._live.container(), _draw_questions(chat.runs):
                follow(page, chat.runs[0], meanwhile=self._later, on_frame=self._activity.refresh)
        if page.in_dialog:  # a rerun would close it
            return
        if not chat.runs:
            watch(page, chat.fingerprint)
            return
        # A turn that failed before its first checkpoint has stored nothing, so return its message.
        run = chat.runs[0]
        if run.error and (after := page.thread.record()) and after.head == chat.stored_up_to:
            give_back(page, str(run.error), run.question.text if run.question else "")
        st.rerun()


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
