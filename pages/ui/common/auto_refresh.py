"""Redraws an idle page when another tab, another program or background work changes something."""

from collections.abc import Callable

import streamlit as st

from ...server.streamlit_internals import run_this_fragment_soon
from ...server.tab_sockets import this_tab
from .page_context import PageContext


def fingerprint(page: PageContext) -> object:
    record, profile = page.thread.record(), page.user.account.find()
    return (
        record and (record.head, record.pending, record.options, record.approval),
        len(page.thread.runs()),
        record and record.approval and len(page.thread.approvals.held_back()),
        profile and page.workspace.tables.threads.outline(profile),
        _of_your_graph(page) if page.graph else _of_our_agent(page),
    )


def _of_our_agent(page: PageContext) -> object:
    installed, job = page.workspace.models.installed(), page.workspace.models.job
    learning = page.user.memories.clock(), page.workspace.learner.failures
    return learning, installed.models, installed.problem, installed.api_problem, job and job.running


def _of_your_graph(page: PageContext) -> object:
    """It does not load the saved code, which might hang the thread that watches all tabs."""
    adapter = page.graph_thread.adapter
    # While it is out of date, no two fingerprints are equal.
    return adapter.is_current() or object(), adapter.loads, adapter.problem


def watch(
    page: PageContext, seen: object, of: Callable[[PageContext], object] = fingerprint
) -> None:
    """Redraws the page once `of(page)` is no longer `seen`. That is called outside any script."""
    st.session_state["watch begins"] = True
    _redraw_when_told(page, lambda: of(page) != seen)


@st.fragment
def _redraw_when_told(page: PageContext, has_changed: Callable[[], bool]) -> None:
    """The tab asks for the redraw itself, since only it knows its address and its widgets."""
    if not st.session_state.pop("watch begins", False):
        page.redraw()
    elif tab := this_tab():
        tab.watched = has_changed, run_this_fragment_soon()
