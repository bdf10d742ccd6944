"""Redraws an idle page when another tab, another program or background work changes something."""

from collections.abc import Callable
from contextlib import suppress

import streamlit as st

from threadglass import StorageError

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
    (adapter := page.graph_thread.adapter).reload()
    return adapter.loads, adapter.problem


@st.fragment(run_every=1)
def watch(
    page: PageContext, seen: object, of: Callable[[PageContext], object] = fingerprint
) -> None:
    with suppress(StorageError):  # what is on the page can still be read
        if of(page) != seen:
            page.redraw()
