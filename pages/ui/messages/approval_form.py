"""The question that a waiting turn asks."""

from typing import Any

import streamlit as st
from langchain_core.messages import ToolCall

from threadglass import Approval, Decision, InputError
from threadglass.agent.threads.catalogue.metadata import as_text

from ..common import PageContext, attempt, plain, row
from .stored import draw_question


def draw_approval(page: PageContext, approval: Approval, side: str = "") -> None:
    _draw_form(page, approval, side)
    draw_held_back(page)


def draw_held_back(page: PageContext) -> None:
    for message in page.thread.approvals.held_back():
        draw_question(message)
        st.caption("Waiting for your answer above")


def _draw_form(page: PageContext, approval: Approval, side: str) -> None:
    several = len(approval.calls) > 1
    # The id is in every key, so a click meant for one approval cannot land on the next.
    with st.form(f"approval {side} {approval.id}", enter_to_submit=False):
        for call in approval.calls:
            key = _key(approval, call, side)
            st.markdown(f"**The agent wants to run {plain(call['name'])}**")
            with st.container(horizontal=True):
                for name, value in call["args"].items():
                    # A one-line field would drop line breaks, and so edit the call unasked.
                    field = st.text_area if "\n" in as_text(value) else st.text_input
                    field(plain(name) or "argument", as_text(value), key=f"{key} = {name}")
                st.text_input("Reason, if you decline", key=f"{key} reason", max_chars=2000)
            if several:
                look: dict[str, Any] = {"horizontal": True, "label_visibility": "collapsed"}
                st.radio("Decision", ["Approve", "Decline"], None, key=key, **look)
        with row(gap="xsmall"):
            for label in ["Continue"] if several else ["Approve", "Decline"]:
                st.form_submit_button(
                    label,
                    type="secondary" if label == "Decline" else "primary",
                    on_click=attempt,
                    args=(_answer, page, approval, side, None if several else label),
                )


def _key(approval: Approval, call: ToolCall, side: str) -> str:
    return f"{side} {approval.id} {call['id']}"


def _answer(page: PageContext, approval: Approval, side: str, pressed: str | None) -> None:
    decisions = {}
    for call in approval.calls:
        key = _key(approval, call, side)
        if (choice := pressed or st.session_state.get(key)) is None:
            raise InputError("Choose Approve or Decline for each call.")
        typed = {name: st.session_state[f"{key} = {name}"] for name in call["args"]}
        edits = {name: text for name, text in typed.items() if text != as_text(call["args"][name])}
        decisions[call["id"] or ""] = (
            Decision(action="approve", arguments=call["args"] | edits if edits else None)
            if choice == "Approve"
            else Decision(action="decline", reason=st.session_state[f"{key} reason"])
        )
    page.thread.approvals.answer(approval.id, decisions)
