"""Exercises on a shared server. It runs none, so students work on a copy of their own."""

import streamlit as st

from threadglass.agent.exercises.exercise import Exercise
from threadglass.agent.exercises.hand_in import hand_in, handed_in
from threadglass.agent.exercises.report import read_report

from ...server.course import exercises
from ..common import PageContext, attempt


def draw_hand_in(page: PageContext, exercise: Exercise) -> None:
    def receive() -> None:
        if upload := st.session_state[key]:
            attempt(lambda: hand_in(page.user, read_report(upload.getvalue())))

    st.markdown("This server runs nobody's code. Work in Threadglass on your own computer:")
    commands = "start my-work", "check --watch", "check --report report.json"
    st.code("\n".join(f"python start.py exercises {each}" for each in commands), None)
    with st.popover("See the file", icon=":material/code:"):
        st.code(exercise.starter)
    if page.student:
        st.file_uploader("Hand in your report", key=(key := "report"), on_change=receive)
        if report := handed_in(page.user):
            count = f"{report.passed(exercises())} of {len(exercises())}"
            st.success(f"Handed in: {count} exercises pass. A new report replaces this one.")
