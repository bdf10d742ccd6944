"""Leaving the present: looking at an old checkpoint, forking, and what a left branch had saved."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st
from threadglass.agent.threads.catalogue.checkpoint_row import CheckpointRow
from threadglass.agent.threads.files.export import to_markdown

from threadglass import DamageError, Memory

from ..common.dialogs import attempt_in_dialog
from ..common.markdown import plain
from ..common.page_context import PageContext, attempt

LISTED = 8


def go_back(
    page: PageContext, action: Callable[..., object], *arguments: Any, **keywords: Any
) -> None:
    """Do something that changes the current branch, and then show that branch."""
    action(*arguments, **keywords)
    page.go()


def fork_form(page: PageContext, at: str | None = None, through: str | None = None) -> None:
    with st.form("fork", border=False):
        name = st.text_input("thread_id of the copy", f"{page.thread.id[:90]}-fork")
        st.caption("It gets the messages up to here, and lives on if this thread is deleted.")
        if st.form_submit_button("Make the fork", type="primary"):
            attempt_in_dialog(
                lambda: page.go(thread=page.thread.fork(name, at=at, through=through).id)
            )


def draw_past(page: PageContext, step: CheckpointRow) -> None:
    branches = page.thread.branches
    with st.container(border=True):
        st.markdown(
            f"**This is the chat at step {step.step}.** A message sent now branches off here."
        )
        with st.container(horizontal=True, gap="xsmall"):
            st.button("Back to the present", type="primary", on_click=page.go)
            if step.next:
                st.button(
                    "Continue from here",
                    on_click=attempt,
                    args=(go_back, page, branches.resume, step.id),
                )
            if not page.thread.timeline.is_current(step.turn):
                st.button(
                    "Switch to this branch",
                    on_click=attempt,
                    args=(go_back, page, branches.switch, step.turn),
                )


def list_changes(versions: Sequence[Memory]) -> None:
    lines = [
        f"- {'Forgot' if v.status == 'deleted' else 'Saved'}: {plain(v.text)}" for v in versions
    ]
    more = [f"- and {len(lines) - LISTED} more"] if len(lines) > LISTED else []
    st.markdown("\n".join(lines[:LISTED] + more))


def draw_left_behind(page: PageContext) -> None:
    if not (left := page.thread.traces.left_behind()):
        return
    with st.container(border=True):
        st.markdown(
            "**Going back does not undo memories.** A branch that you left made these changes:"
        )
        list_changes(left)
        with st.container(horizontal=True, gap="xsmall"):
            st.button(
                "Undo them", type="primary", on_click=attempt, args=(page.thread.traces.undo,)
            )
            st.button("Keep them", on_click=attempt, args=(page.thread.traces.keep,))


def draw_recovery(page: PageContext, error: DamageError) -> None:
    st.error(f"{plain(str(error))} Nothing has been cleared, and other threads are not affected.")
    with st.container(horizontal=True, gap="xsmall"):
        if good := page.thread.branches.last_good():
            st.button(
                f"Continue from step {good.step}, the last good one",
                type="primary",
                on_click=attempt,
                args=(go_back, page, page.thread.branches.recover),
            )
        st.download_button(
            "Export what remains",
            lambda: to_markdown(page.thread),
            "remains.md",
            on_click="ignore",
        )
