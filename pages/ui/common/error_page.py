"""What a page shows when it cannot be drawn."""

import streamlit as st

from threadglass import StorageError
from threadglass.agent.errors import describe

from .markdown import plain

RETRY_SECONDS = 3


def show_error(error: Exception) -> bool:
    st.error(plain(describe(error)), icon=":material/error:")
    st.button("Try again")
    if isinstance(error, StorageError):
        st.session_state["just failed"] = True
        _retry()
    return True


@st.fragment(run_every=RETRY_SECONDS)
def _retry() -> None:
    st.caption("This page tries again by itself.")
    if not st.session_state.pop("just failed", False):
        st.rerun()
