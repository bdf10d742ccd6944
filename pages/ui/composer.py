"""The bottom of the chat page: the message box, and the thread's controls under it."""

from collections.abc import Callable, Sequence
from functools import partial
from hashlib import sha256

import streamlit as st

from agent.errors import ThreadglassError
from agent.models.practice import PRACTICE
from agent.models.registry import short_name
from agent.options import ThreadOptions
from agent.threads.run import Run

from ..server.relay import message_taken
from .model_choice import ModelChoice, model_label, pick_model
from .session import Visit, bound
from .text import plain
from .thread_menu import draw_thread_menu


def draw_composer(
    visit: Visit, options: ThreadOptions, choice: ModelChoice, runs: Sequence[Run]
) -> None:
    message_box(visit, f"Message in {visit.thread.id}", partial(send, visit, choice.name))
    with st.bottom.container(horizontal=True, vertical_alignment="center"):
        st.selectbox(
            "Model",
            dict.fromkeys([*choice.survey.names, choice.name, PRACTICE]),
            format_func=model_label,
            label_visibility="collapsed",
            width=min(max(70 + 7 * len(model_label(choice.name)), 160), 260),
            **bound(visit.key("model"), choice.name, lambda name: pick_model(visit, name)),
        )
        st.toggle(
            "Memory",
            **bound(visit.key("memory"), options.memory, lambda on: _set(visit, memory=on)),
        )
        if choice.info and choice.info.thinking:
            st.toggle(
                "Thinking",
                **bound(visit.key("think"), options.thinking, lambda on: _set(visit, thinking=on)),
            )
        st.toggle("Timeline", key="timeline open", persist_state="session")
        draw_thread_menu(visit)
        if runs:
            st.button("Stop", type="primary", on_click=runs[0].stop)


def message_box(
    visit: Visit, placeholder: str, on_message: Callable[[str], None], name: str = ""
) -> None:
    """A message that is refused goes back into it. `name` is for a box that is not a thread's."""
    key, notice = _box(visit, name), st.bottom.empty()
    if refusal := st.session_state.pop(f"refusal {key}", None):
        reason, st.session_state[key] = refusal
        notice.error(plain(reason), icon=":material/error:")

    def submit() -> None:
        try:
            if text := st.session_state[key]:
                on_message(text)
        except ThreadglassError as error:
            give_back(visit, str(error), text, name)
        finally:
            message_taken()

    # Outside any container, it pins itself to the bottom and makes the page follow the reply.
    st.chat_input(placeholder, key=key, on_submit=submit)


def _box(visit: Visit, name: str) -> str:
    """In the form by which page.js keeps drafts."""
    account = visit.user.memories.account
    parts = (account.tenant.name.lower(), account.name.lower()), (name or visit.thread.id, name)
    return "-".join(["draft", *(sha256(ascii(part).encode()).hexdigest()[:12] for part in parts)])


def send(visit: Visit, model: str, text: str) -> None:
    thread, past = visit.thread, st.query_params.get("checkpoint") or None
    if past:
        thread.checkpoint(past)  # before anything is written
    if model != short_name(thread.model or visit.workspace.settings.ollama_model):
        thread.configure(model=model)
    thread.start(text, at=past)
    visit.go()
    st.session_state["just sent"] = True


def was_just_sent() -> bool:
    return bool(st.session_state.pop("just sent", False))


def give_back(visit: Visit, reason: str, text: str, name: str = "") -> None:
    """Say why a message was not sent, and put it back in the box."""
    st.session_state[f"refusal {_box(visit, name)}"] = (reason, text)


def _set(visit: Visit, **changes: bool) -> None:
    visit.thread.configure(**changes)
    visit.stay()
