"""Draws messages. A stored turn and a live one use the same pieces."""

import json
from collections.abc import Sequence
from itertools import groupby
from urllib.parse import quote

import streamlit as st
from langchain_core.messages import AIMessage, BaseMessage, ToolCall, ToolMessage
from streamlit.delta_generator import DeltaGenerator

from threadglass.agent.approval import decision_on
from threadglass.agent.messages.chat import replies_in
from threadglass.agent.messages.notes import ENDINGS, ending_of, notes_of, request_of
from threadglass.agent.text.preview import preview
from threadglass.agent.threads.catalogue.metadata import as_text
from threadglass.agent.tools.weather import CREDIT, CREDIT_URL

from ..common import plain
from ..common.markdown import reply_markdown
from ..models.picker import model_label


def draw_question(question: BaseMessage) -> None:
    text = str(question.text)
    if notes_of(question).get("is_input") and isinstance(given := json.loads(text), dict):
        text = "\n".join(f"{name}: {as_text(value)}" for name, value in given.items()) or "No input"
    st.chat_message("user", avatar=":material/person:").text(text)


def draw_any_messages(messages: Sequence[BaseMessage]) -> None:
    """A graph may also add messages in the user's name, or as the system."""
    called = {call["id"] for reply in replies_in(messages) for call in reply.tool_calls}
    for is_reply, group in groupby(
        messages, lambda m: isinstance(m, AIMessage) or getattr(m, "tool_call_id", "") in called
    ):
        if is_reply:
            draw_reply([*group])
        else:
            for other in group:
                st.markdown(
                    f":gray-badge[{type(other).__name__}] {plain(preview(other.text, 2000))}"
                )


def reply_box() -> DeltaGenerator:
    return st.chat_message("assistant", avatar=":material/robot_2:").container(gap="xsmall")


def thinking_panel() -> DeltaGenerator:
    return st.expander("Thinking", type="compact", icon=":material/psychology:")


def draw_reply(messages: Sequence[BaseMessage]) -> None:
    results = {m.tool_call_id: m for m in messages if isinstance(m, ToolMessage)}
    for reply in replies_in(messages):
        if thought := reply.additional_kwargs.get("reasoning_content"):
            thinking_panel().text(thought.strip())
        if reply.text:
            st.markdown(reply_markdown(reply.text), anchors=False)
        for call in reply.tool_calls:
            decision = decision_on(call["id"], reply)
            edited = bool(decision and decision.arguments is not None)
            draw_tool_step(call, results.get(call["id"] or ""), edited=edited)


def draw_tool_step(
    call: ToolCall, result: ToolMessage | None, *, running: bool = False, edited: bool = False
) -> None:
    given = ", ".join(map(str, call["args"].values()))
    label = f"**{plain(call['name'])}** {plain(preview(given, 40))}"
    icon = "spinner" if running and not result else ":material/build:"
    if result is None:
        label += "" if running else " :gray-badge[not run]"
    elif notes_of(result).get("declined"):
        label += " :orange-badge[declined]"
    elif notes_of(result).get("edited"):
        label += " :orange-badge[edited by hand]"
    elif result.status == "error":
        label += " :red-badge[failed]"
    elif notes_of(result).get("reused"):
        label += " :blue-badge[reused]"
    label += " :orange-badge[arguments edited]" if edited else ""
    with st.expander(label, expanded=running, type="compact", icon=icon):
        arguments = json.dumps(call["args"], ensure_ascii=False, default=str)
        lines = {"Arguments": arguments} | ({"Result": result.text} if result else {})
        st.caption("  \n".join(f"**{k}:** {plain(preview(v, 2000))}" for k, v in lines.items()))
    if result and CREDIT in result.text:
        st.caption(f"[{CREDIT}]({CREDIT_URL})")


def draw_copy_button(messages: Sequence[BaseMessage]) -> None:
    """page.js does the copying, since a browser allows that only during a click."""
    if text := "\n\n".join(reply.text for reply in replies_in(messages) if reply.text):
        button = f'<button class="copy" data-copy="{quote(text, errors="replace")}">Copy</button>'
        st.html(button, width="content")


def draw_byline(reply: AIMessage) -> None:
    """Which model wrote it, and whether it was edited or cut short."""
    notes = [plain(model_label(notes_of(reply).get("model", "unknown model")))]
    if notes_of(reply).get("edited"):
        notes.append(":orange[edited by hand]")
    if (request := request_of(reply)) and request["left_out"]:
        notes.append(f"{request['left_out']} older messages did not fit in its prompt")
    if (ending := ending_of(reply)) in ENDINGS:
        notes.append(f":orange[{plain(notes_of(reply).get('problem') or ENDINGS[ending])}]")
    st.caption(" · ".join(notes), width="content")
