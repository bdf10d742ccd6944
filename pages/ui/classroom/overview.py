"""The Class page of a shared server. It follows the students as they work."""

import streamlit as st

from threadglass.agent.classroom.classes import Class
from threadglass.agent.classroom.roster import StudentProgress, roster

from ...server.resources import shared_sign_ins
from ...server.routes import routes
from ..common import PageContext, bound
from ..common.auto_refresh import watch
from .invitation import draw_invitation
from .predictions import draw_predictions
from .roster import draw_roster

VIEWS = {"students": "Students", "predictions": "Predictions, without names"}


def draw_class(page: PageContext) -> None:
    group, rows = _read()
    view = "predictions" if st.query_params.get("view") == "predictions" else "students"
    if "Lessons" in routes():
        stored = bound("class view", view, lambda name: page.stay(view=name))
        st.sidebar.radio("Show", VIEWS, format_func=VIEWS.__getitem__, **stored)
    if view == "predictions":
        st.title("How the class predicted", anchor=False)
        draw_predictions(page, rows)
    else:
        draw_invitation(page, group)
        draw_roster(page, group, rows)
    if not page.in_dialog:
        watch(page, _fingerprint(group, rows), lambda _: _fingerprint(*_read()))


def _read() -> tuple[Class, list[StudentProgress]]:
    group = shared_sign_ins().classes.current()
    return group, roster(shared_sign_ins().students, group)


def _fingerprint(group: Class, rows: list[StudentProgress]) -> object:
    return group, [(each.student.id, each.is_here, each.steps, each.report) for each in rows]
