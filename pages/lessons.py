"""The lessons: predict, run, see what changed, read the code."""

from dataclasses import replace

import streamlit as st

from agent.lessons.lesson import all_lessons
from agent.lessons.progress import progress_of
from pages.ui.lesson import draw_lesson
from pages.ui.navigation import draw_navigation
from pages.ui.session import begin_page

visit = begin_page("centered", may_act=False)  # a student's progress is their own
if visit.workspace.settings.share and not visit.student:
    visit = replace(visit, user=visit.workspace.user("teacher"))
draw_navigation(visit, users=not visit.workspace.settings.share)
lessons, done = all_lessons(), progress_of(visit.user)
unfinished = [
    name for name, lesson in lessons.items() if len(done.get(name, ())) < len(lesson.steps)
]
chosen = st.query_params.get("lesson") or next(iter(unfinished or lessons))

with st.sidebar.container(gap=None, key="rows-lessons"):
    st.caption(f"{len(lessons) - len(unfinished)} of {len(lessons)} lessons done")
    if predictions := [right for steps in done.values() for right in steps]:
        st.caption(f"{sum(predictions)} of {len(predictions)} first predictions were right")
    for number, (name, lesson) in enumerate(lessons.items(), 1):
        st.button(
            f"{number} · {lesson.title}",
            icon=":material/circle:" if name in unfinished else ":material/check_circle:",
            type="secondary" if name == chosen else "tertiary",
            width="stretch",
            on_click=visit.stay,
            kwargs={"lesson": name},
        )

if chosen in lessons:
    draw_lesson(visit, chosen)
else:
    st.error("There is no lesson at this address. Choose one in the sidebar.")
