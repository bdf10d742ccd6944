"""Redraws an idle page when another tab, another program or background work changes something."""

from contextlib import suppress

import streamlit as st

from agent.errors import StorageError

from .session import Visit
from .sidebar import MARKED_SHOWN


def fingerprint(visit: Visit) -> object:
    record, survey = visit.thread.record(), visit.workspace.models.survey()
    return (
        record and (record.head, record.pending, record.options, record.approval),
        len(visit.thread.runs()),
        record and record.approval and len(visit.thread.approvals.held_back()),
        [
            (other.id, other.title, other.pinned, other.approval)
            for other in (*visit.user.threads(1), *visit.user.marked_threads(MARKED_SHOWN))
        ],
        visit.user.memories.clock(),
        visit.workspace.learner.failures,
        (survey.models, survey.problem),
        (job := visit.workspace.models.job) and job.running,
    )


@st.fragment(run_every=1)
def watch(visit: Visit, seen: object) -> None:
    with suppress(StorageError):  # what is on the page can still be read
        if fingerprint(visit) != seen:
            visit.redraw()
