"""The bottom of the chat page: the message box, and the thread's controls under it."""

from collections.abc import Callable, Sequence
from functools import partial
from hashlib import sha256

import streamlit as st
from threadglass.agent.models.practice.model import PRACTICE
from threadglass.agent.thread_options import ThreadOptions

from threadglass import Run, ThreadglassError

from ...server.exactly_once import message_taken
from ..common.markdown import plain
from ..common.page_context import PageContext, bound
from ..models.picker import ModelChoice, model_label, pick_model
from ..threads.menu import draw_thread_menu


def draw_composer(
    page: PageContext, options: ThreadOptions, choice: ModelChoice, runs: Sequence[Run]
) -> None:
    message_box(page, f"Message in {page.thread.id}", partial(send, page, choice.name))
    with st.bottom.container(horizontal=True, vertical_alignment="center"):
        st.selectbox(
            "Model",
            dict.fromkeys([*choice.installed.models, choice.name, PRACTICE]),
            format_func=model_label,
            label_visibility="collapsed",
            width=min(max(70 + 7 * len(model_label(choice.name)), 160), 260),
            **bound(page.key("model"), choice.name, lambda name: pick_model(page, name)),
        )
        st.toggle(
            "Memory",
            **bound(page.key("memory"), options.memory, lambda on: _set(page, memory=on)),
        )
        if choice.info and choice.info.thinking:
            st.toggle(
                "Thinking",
                **bound(page.key("think"), options.thinking, lambda on: _set(page, thinking=on)),
            )
        st.toggle("Timeline", key="timeline open", persist_state="session")
        draw_thread_menu(page)
        if runs:
            st.button("Stop", type="primary", on_click=runs[0].stop)


def message_box(
    page: PageContext, placeholder: str, on_message: Callable[[str], None], name: str = ""
) -> None:
    """A message that is refused goes back into it. `name` is for a box that is not a thread's."""
    key, notice = _box(page, name), st.bottom.empty()
    if refusal := st.session_state.pop(f"refusal {key}", None):
        reason, st.session_state[key] = refusal
        notice.error(plain(reason), icon=":material/error:")

    def submit() -> None:
        try:
            if text := st.session_state[key]:
                on_message(text)
        except ThreadglassError as error:
            give_back(page, str(error), text, name)
        finally:
            message_taken()

    # Outside any container, it pins itself to the bottom and makes the page follow the reply.
    st.chat_input(placeholder, key=key, on_submit=submit)


def _box(page: PageContext, name: str) -> str:
    """In the form by which page.js keeps drafts."""
    parts = page.user_key, (name or page.thread.id, name)
    return "-".join(["draft", *(sha256(ascii(part).encode()).hexdigest()[:12] for part in parts)])


def send(page: PageContext, model: str, text: str) -> None:
    thread, past = page.thread, st.query_params.get("checkpoint") or None
    if past:
        thread.checkpoint(past)  # before anything is written
    if model != page.workspace.models.registry.canonical(thread.model):
        thread.configure(model=model)
    thread.start(text, at=past)
    page.go()
    st.session_state["just sent"] = True


def was_just_sent() -> bool:
    return bool(st.session_state.pop("just sent", False))


def give_back(page: PageContext, reason: str, text: str, name: str = "") -> None:
    """Say why a message was not sent, and put it back in the box."""
    st.session_state[f"refusal {_box(page, name)}"] = (reason, text)


def _set(page: PageContext, **changes: bool) -> None:
    page.thread.configure(**changes)
    page.stay()
