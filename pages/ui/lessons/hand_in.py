"""Exercises on a shared server. It runs none, so students work on a copy of their own."""

import streamlit as st

from threadglass.agent.exercises.exercise import Exercise
from threadglass.agent.exercises.hand_in import hand_in, handed_in
from threadglass.agent.exercises.report import read_report

from ...server.course import exercises
from ..common import PageContext, errors_shown


def draw_hand_in(page: PageContext, exercise: Exercise) -> None:
    st.markdown("This server runs nobody's code. Work in Threadglass on your own computer:")
    commands = "start my-work", "check --watch", "check --report report.json"
    st.code(
        "\n".join(f"python start.py exercises {each}" for each in commands), None, wrap_lines=True
    )
    with st.popover("See the file", icon=":material/code:"):
        st.code(exercise.starter)
    if page.student:
        if upload := st.file_uploader("Hand in your report"):
            with errors_shown():
                report = read_report(upload.getvalue())
                if st.session_state.get("handed in") != upload.file_id:
                    hand_in(page.user, report)
                    st.session_state["handed in"] = upload.file_id
                    st.rerun()
        if last := handed_in(page.user):
            count = f"{last.passed(exercises())} of {len(exercises())}"
            st.success(f"Handed in: {count} exercises pass. A new report replaces this one.")
