"""Who this tab signed in as, on a shared server."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from ...server.resources import shared_sign_ins
from ...server.sign_in_forms import COOKIE, to_join_page
from .dialogs import attempt_in_dialog, dialog
from .markdown import plain

if TYPE_CHECKING:
    from threadglass.agent.classroom.sign_in import SignIn
    from threadglass.agent.classroom.students import Student


def signed_in() -> "SignIn":
    """Asked on every run, so that no page relies on the gate alone."""
    if (sign_in := shared_sign_ins().who(_token())) is None:
        if context := get_script_run_ctx():
            context.enqueue(to_join_page())
        st.stop()
    return sign_in


def draw_account(student: "Student | None") -> None:
    actions: dict[str, Callable[[], None]] = {}
    if student:
        actions["Change my passcode"] = lambda: _change_passcode(student)
    actions["Sign out"] = lambda: shared_sign_ins().sign_out(_token())
    st.menu_button(
        f"Signed in as {plain(student.name) if student else 'the teacher'}",
        actions,
        key="account",
        icon=":material/account_circle:",
        type="tertiary",
        on_click=lambda: actions[st.session_state["account"]](),
    )


@dialog("Change your passcode")
def _change_passcode(student: "Student") -> None:
    with st.form("passcode", border=False):
        passcode = st.text_input("New passcode", type="password", max_chars=200)
        st.caption("You will be asked to sign in again with it.")
        if st.form_submit_button("Change it", type="primary"):
            attempt_in_dialog(lambda: shared_sign_ins().students.set_passcode(student, passcode))


def _token() -> str:
    return st.context.cookies.get(COOKIE, "")
