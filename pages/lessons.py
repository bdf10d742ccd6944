"""The course: lessons to predict and run, and exercises to write."""

from dataclasses import replace
from typing import Any

import streamlit as st

from threadglass.pages.server.course import exercises, lessons
from threadglass.pages.ui.common import begin_page, bound
from threadglass.pages.ui.common.navigation import draw_navigation
from threadglass.pages.ui.lessons.contents import go_to, list_exercises, list_lessons
from threadglass.pages.ui.lessons.exercise import draw_exercise
from threadglass.pages.ui.lessons.lesson import draw_lesson
from threadglass.pages.ui.lessons.own_work import OwnWork

page = begin_page("wide", may_act=False)  # a student's progress is their own
if page.workspace.settings.share and not page.student:
    page = replace(page, user=page.workspace.user("teacher"))
draw_navigation(page, users=not page.workspace.settings.share)


def switch(part: str) -> None:
    go_to(page, exercise="next" if part == "Exercises" else None)


part = "Exercises" if "exercise" in st.query_params else "Lessons"
stored = bound("part of the course", part, switch)
look: Any = {"required": True, "width": "stretch", "label_visibility": "collapsed"}
st.sidebar.segmented_control("Part of the course", ["Lessons", "Exercises"], **look, **stored)

if part == "Lessons":
    if (name := list_lessons(page)) in lessons():
        draw_lesson(page, name)
    else:
        st.error("There is no lesson at this address. Choose one in the sidebar.")
elif (name := list_exercises(page, work := OwnWork(page))) in exercises():
    draw_exercise(page, name, work)
else:
    st.error("There is no exercise at this address. Choose one in the sidebar.")
