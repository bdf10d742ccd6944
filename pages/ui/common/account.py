"""Who this tab signed in as, on a shared server."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import streamlit as st

from ...server.resources import shared_sign_ins
from ...server.sign_in_forms import COOKIE, JOIN
from ...server.streamlit_internals import send_tab_to
from .dialogs import dialog, submit
from .markdown import plain
from .widgets import menu

if TYPE_CHECKING:
    from threadglass.agent.classroom.sign_in import SignIn
    from threadglass.agent.classroom.students import Student


def signed_in() -> "SignIn":
    """Checked on every run, so that no page relies on the middleware alone."""
    if (sign_in := shared_sign_ins().who(_token())) is None:
        send_tab_to(JOIN)
        st.stop()
    return sign_in


def draw_account(student: "Student | None") -> None:
    actions: dict[str, Callable[[], None]] = {}
    if student:
        actions["Change my passcode"] = lambda: _change_passcode(student)
    actions["Sign out"] = lambda: shared_sign_ins().sign_out(_token())
    name = plain(student.name) if student else "the teacher"
    menu(f"Signed in as {name}", actions, "account", icon=":material/account_circle:")


@dialog("Change your passcode")
def _change_passcode(student: "Student") -> None:
    with st.form("passcode", border=False):
        passcode = st.text_input("New passcode", type="password", max_chars=200)
        st.caption("You will be asked to sign in again with it.")
        submit("Change it", lambda: shared_sign_ins().students.set_passcode(student, passcode))


def _token() -> str:
    return st.context.cookies.get(COOKIE, "")
