"""Looking at an old checkpoint, forking, and undoing the memories of a branch that was left."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import streamlit as st

from threadglass import CheckpointRow, DamageError, Memory, Snapshot, to_markdown
from threadglass.agent.messages.chat import replies_in
from threadglass.agent.text.preview import preview

from ..common import PageContext, button, download, plain, row, submit
from ..state.values import kind_of, words_of
from .step_label import step_choice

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


def choose_step(page: PageContext, label: str, first: str | None, without: str = "") -> str | None:
    """Any checkpoint of the thread, on any branch."""
    names = {s.id: step_choice(s) for s in page.thread.timeline.find() if s.id != without}
    index = [*names].index(first) if first in names else None
    look: dict[str, Any] = {"format_func": names.__getitem__, "placeholder": "Choose a checkpoint"}
    return st.selectbox(label, names, index, key=page.key(f"{label} {without}"), **look)


def edit_message(page: PageContext, snapshot: Snapshot, **options: Any) -> None:
    messages = snapshot.messages
    lines = [f"{n} · {kind_of(m)} · {preview(words_of(m), 50)}" for n, m in enumerate(messages, 1)]
    position = st.selectbox("Message", range(len(lines))[::-1], format_func=lines.__getitem__)
    message, later = messages[position], messages[position + 1 :]
    with st.form(f"edit state {message.id}", border=False):
        text, drop = st.text_area("Text", message.text), False
        if message.type != "system" and replies_in(later):
            label = "Remove what came after it, so that the model can go on from there"
            drop = st.checkbox(label, message.type == "tool")
        edit = partial(page.thread.branches.edit_state, snapshot.checkpoint.id, drop_later=drop)
        submit("Save on a new branch", lambda: edit(message.id or "", text, **options), page.go)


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
