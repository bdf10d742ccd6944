"""The lessons: predict, run, see what changed, read the code."""

from dataclasses import replace
from functools import partial

import streamlit as st

from threadglass.agent.lessons.lesson import all_lessons
from threadglass.agent.lessons.progress import progress_of
from threadglass.pages.ui.common import begin_page, button
from threadglass.pages.ui.common.navigation import draw_navigation
from threadglass.pages.ui.lessons.lesson import draw_lesson

page = begin_page("centered", may_act=False)  # a student's progress is their own
if page.workspace.settings.share and not page.student:
    page = replace(page, user=page.workspace.user("teacher"))
draw_navigation(page, users=not page.workspace.settings.share)
lessons, done = all_lessons(), progress_of(page.user)
unfinished = [
    name for name, lesson in lessons.items() if len(done.get(name, ())) < len(lesson.steps)
]
chosen = st.query_params.get("lesson") or next(iter(unfinished or lessons))

with st.sidebar.container(gap=None, key="rows-lessons"):
    st.caption(f"{len(lessons) - len(unfinished)} of {len(lessons)} lessons done")
    if predictions := [right for steps in done.values() for right in steps]:
        st.caption(f"{sum(predictions)} of {len(predictions)} first predictions were right")
    for number, (name, lesson) in enumerate(lessons.items(), 1):
        icon = ":material/circle:" if name in unfinished else ":material/check_circle:"
        kind = "secondary" if name == chosen else "tertiary"
        look = {"icon": icon, "type": kind, "width": "stretch"}
        button(f"{number} · {lesson.title}", partial(page.stay, lesson=name), **look)

if chosen in lessons:
    draw_lesson(page, chosen)
else:
    st.error("There is no lesson at this address. Choose one in the sidebar.")
