"""Redraws an idle page when another tab, another program or background work changes something."""

from contextlib import suppress

import streamlit as st

from agent.errors import StorageError

from .session import Visit


def fingerprint(visit: Visit) -> object:
    record, survey = visit.thread.record(), visit.workspace.models.survey()
    profile = visit.user.memories.account.find()
    return (
        record and (record.head, record.pending, record.options, record.approval),
        len(visit.thread.runs()),
        record and record.approval and len(visit.thread.approvals.held_back()),
        profile and visit.workspace.services.catalogue.outline(profile),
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
