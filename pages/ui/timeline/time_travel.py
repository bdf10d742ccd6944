"""Looking at an old checkpoint, forking, and undoing the memories of a branch that was left."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import streamlit as st

from threadglass import CheckpointRow, DamageError, Memory, to_markdown

from ..common import PageContext, button, download, plain, row, submit

LISTED = 8


def go_back(page: PageContext, action: Callable[..., object], *arguments: Any) -> None:
    """Do something that changes the current branch, and then show that branch."""
    action(*arguments)
    page.go()


def fork_form(page: PageContext, at: str | None = None, through: str | None = None) -> None:
    with st.form("fork", border=False):
        name = st.text_input("thread_id of the copy", f"{page.thread.id[:90]}-fork")
        st.caption("It gets the messages up to here, and lives on if this thread is deleted.")
        fork = partial(page.thread.fork, name, at=at, through=through)
        submit("Make the fork", lambda: page.go(thread=fork().id))


def draw_past(page: PageContext, step: CheckpointRow) -> None:
    branches = page.thread.branches
    with st.container(border=True):
        st.markdown(
            f"**This is the chat at step {step.step}.** A message sent now branches off here."
        )
        with row(gap="xsmall"):
            st.button("Back to the present", type="primary", on_click=page.go)
            if step.next:
                button("Continue from here", go_back, page, branches.resume, step.id)
            if not page.thread.timeline.is_current(step.turn):
                button("Switch to this branch", go_back, page, branches.switch, step.turn)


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
        with row(gap="xsmall"):
            button("Undo them", page.thread.traces.undo, type="primary")
            button("Keep them", page.thread.traces.keep)


def draw_recovery(page: PageContext, error: DamageError) -> None:
    st.error(f"{plain(str(error))} Nothing has been cleared, and other threads are not affected.")
    with row(gap="xsmall"):
        if good := page.thread.branches.last_good():
            label = f"Continue from step {good.step}, the last good one"
            button(label, go_back, page, page.thread.branches.recover, type="primary")
        download("Export what remains", lambda: to_markdown(page.thread), "remains.md")
