"""Redraws an idle page when another tab, another program or background work changes something."""

from contextlib import suppress

import streamlit as st

from threadglass import StorageError

from .page_context import PageContext


def fingerprint(page: PageContext) -> object:
    record, installed = page.thread.record(), page.workspace.models.installed()
    profile = page.user.account.find()
    return (
        record and (record.head, record.pending, record.options, record.approval),
        len(page.thread.runs()),
        record and record.approval and len(page.thread.approvals.held_back()),
        profile and page.workspace.tables.threads.outline(profile),
        page.user.memories.clock(),
        page.workspace.learner.failures,
        (installed.models, installed.problem),
        (job := page.workspace.models.job) and job.running,
    )


@st.fragment(run_every=1)
def watch(page: PageContext, seen: object) -> None:
    with suppress(StorageError):  # what is on the page can still be read
        if fingerprint(page) != seen:
            page.redraw()
