"""Under each turn: the "2 of 3" between its branches, and a menu of ways to go back."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st
from langchain_core.messages import BaseMessage

from threadglass.agent.messages.chat import replies_in
from threadglass.agent.models.practice.model import PRACTICE
from threadglass.agent.threads.time_travel.branches import Alternatives

from ..common import PageContext, button, confirm, dialog, menu, row, submit
from ..models.picker import model_label
from ..timeline.time_travel import fork_form, go_back
from .inspector import inspect_turn


def draw_switcher(page: PageContext, question: BaseMessage, choices: Alternatives) -> None:
    def arrow(label: str, icon: str, position: int) -> None:
        turn = choices.turns[position] if 0 <= position < len(choices.turns) else None
        look = {"key": f"arrow-{label} {question.id}", "icon": icon, "type": "tertiary"}
        button(label, go_back, page, page.thread.branches.switch, turn, disabled=not turn, **look)

    with row(width="content", gap="xsmall"):
        arrow("Previous branch", ":material/chevron_left:", choices.position - 1)
        st.caption(f"{choices.position + 1} of {len(choices.turns)}", width="content")
        arrow("Next branch", ":material/chevron_right:", choices.position + 1)


def draw_turn_menu(page: PageContext, turn: Sequence[BaseMessage], at: str | None) -> None:
    """`at` is set when the page shows an old checkpoint, which can only be inspected."""
    question, replies, key = turn[0], replies_in(turn), f"turn menu {turn[0].id}"
    actions: dict[str, Callable[[], None]] = {}
    if replies:
        actions["What the model saw"] = lambda: inspect_turn(page, replies, at)
    if at is None:
        regenerate = page.thread.branches.regenerate
        actions["Edit my message"] = lambda: _edit(page, question)
        actions["Regenerate"] = lambda: go_back(page, regenerate, question.id)
        actions["Regenerate with another model"] = lambda: _choose_model(page, question)
        actions["Fork to a new thread"] = lambda: fork_through(page, question)
    if actions:
        menu("Options", actions, key, size="small")


@dialog("Edit your message", width="medium")
def _edit(page: PageContext, question: BaseMessage) -> None:
    with st.form("edit message", border=False):
        text = st.text_area("Message", question.text, label_visibility="collapsed")
        st.caption("This starts a new branch. The present one is kept.")
        submit("Send", lambda: page.thread.branches.edit(question.id or "", text), page.go)


@dialog("Regenerate with")
def _choose_model(page: PageContext, question: BaseMessage) -> None:
    names = [*page.workspace.models.installed().models, PRACTICE]
    model = st.selectbox("Model for this reply", names, format_func=model_label)
    regenerate = partial(page.thread.branches.regenerate, question.id, model=model)
    confirm("Regenerate", regenerate, page.go)


@dialog("Fork to a new thread")
def fork_through(page: PageContext, question: BaseMessage) -> None:
    fork_form(page, through=question.id)
