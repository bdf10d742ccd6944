"""Dialogs that background work leaves alone.

A rerun closes a dialog, and a click in one waits for the page's script to end. So while a dialog
is open, the chat page neither follows a reply nor redraws itself. It catches up afterwards.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec

import streamlit as st

from .markdown import plain
from .widgets import errors_shown

P = ParamSpec("P")


def dialog(title: str, **options: Any) -> Callable[[Callable[P, None]], Callable[P, None]]:
    """Like `st.dialog`, and an error is shown inside it. Open it from a callback."""

    def decorate(body: Callable[P, None]) -> Callable[P, None]:
        show = st.dialog(title, on_dismiss="rerun", **options)(errors_shown()(body))

        @wraps(body)
        def open_dialog(*arguments: P.args, **keywords: P.kwargs) -> None:
            st.session_state["dialog opened"] = True
            show(*arguments, **keywords)

        return open_dialog

    return decorate


def dialog_was_opened() -> bool:
    """Whether a callback opened one for this run of the page."""
    return bool(st.session_state.pop("dialog opened", False))


def attempt_in_dialog(*actions: Callable[[], object], done: str = "") -> None:
    """Runs the actions, closes the dialog and shows `done`. After an error, it stays open."""
    with errors_shown():
        for action in actions:
            action()
        if done:
            notify(done)
        st.rerun()


def submit(label: str, *actions: Callable[[], object]) -> None:
    """The main button of a form in a dialog."""
    if st.form_submit_button(label, type="primary"):
        attempt_in_dialog(*actions)


def confirm(label: str, *actions: Callable[[], object], done: str = "") -> None:
    """The main button of a dialog."""
    if st.button(label, type="primary"):
        attempt_in_dialog(*actions, done=done)


def notify(text: str) -> None:
    """Shown once the page has been drawn again."""
    st.session_state["notice"] = text


def show_notice() -> None:
    if text := st.session_state.pop("notice", None):
        st.toast(plain(text), icon=":material/check:", duration="long")
