"""Dialogs that background work leaves alone.

A rerun closes a dialog, and a click in one waits for the page's script to end. So while a dialog
is open, the chat page neither follows a reply nor redraws itself. It catches up afterwards.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec

import streamlit as st

from threadglass import ThreadglassError

from .markdown import plain

P = ParamSpec("P")


def dialog(title: str, **options: Any) -> Callable[[Callable[P, None]], Callable[P, None]]:
    """Like `st.dialog`. Open it from a callback."""

    def decorate(body: Callable[P, None]) -> Callable[P, None]:
        show = st.dialog(title, on_dismiss="rerun", **options)(body)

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
    """Close the dialog if they work, and say `done`. If not, stay open with what was typed."""
    try:
        for action in actions:
            action()
    except ThreadglassError as error:
        st.error(plain(str(error)))
    else:
        if done:
            notify(done)
        st.rerun()


def notify(text: str) -> None:
    """Shown once the page has been drawn again."""
    st.session_state["notice"] = text


def show_notice() -> None:
    if text := st.session_state.pop("notice", None):
        st.toast(plain(text), icon=":material/check:", duration="long")
