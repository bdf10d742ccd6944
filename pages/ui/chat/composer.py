"""The bottom of the chat page: the message box, and the thread's controls under it."""

from collections.abc import Callable
from functools import partial
from hashlib import sha256
from typing import Any, cast

import streamlit as st

from threadglass import ThreadglassError

from ...server.exactly_once import message_taken
from ..common import PageContext, bound, plain
from ..common.page_setup import scroll_to_end
from ..models.picker import ModelChoice, draw_model_picker, model_label, pick_model
from ..threads.menu import Dialogs, draw_thread_menu
from .thread_view import ThreadView


def draw_composer(page: PageContext, chat: ThreadView, choice: ModelChoice) -> None:
    options = chat.options
    message_box(page, f"Message in {page.thread.id}", partial(send, page, choice.name))
    with st.bottom.container(horizontal=True, vertical_alignment="center"):
        width = min(max(70 + 7 * len(model_label(choice.name)), 160), 260)
        draw_model_picker("Model", page.key("model"), choice, partial(pick_model, page), width)
        _toggle(page, "memory", options.memory)
        if choice.info and choice.info.thinking:
            _toggle(page, "thinking", options.thinking)
        draw_controls(page, chat)


def shows_timeline() -> bool:
    """On by default. In a narrow window, page.js turns it off."""
    return bool(st.session_state.get("timeline open", True))


def draw_controls(page: PageContext, chat: ThreadView, settings: Dialogs | None = None) -> None:
    st.toggle("Timeline", True, key="timeline open", persist_state="session")
    draw_thread_menu(page, settings)
    if chat.runs:
        chat.while_running.append(slot := st.empty())
        slot.button("Stop", type="primary", on_click=chat.runs[0].stop)


def message_box(
    page: PageContext, placeholder: str, on_message: Callable[[str], None], name: str = ""
) -> None:
    """A message that is refused goes back into it. `name` is for a box that is not a thread's."""
    key, notice = _box(page, name), st.bottom.empty()
    if refusal := take_refusal(page, name):
        reason, st.session_state[key] = refusal
        notice.error(plain(reason), icon=":material/error:")

    def on_submit() -> None:
        try:
            if text := st.session_state[key]:
                on_message(text)
        except ThreadglassError as error:
            give_back(page, str(error), text, name)
        finally:
            message_taken()

    # Outside any container, it pins itself to the bottom and makes the page follow the reply.
    st.chat_input(placeholder, key=key, on_submit=on_submit)


def do_as_the_box_would(page: PageContext, chat: ThreadView) -> None:
    """For a page with no message box: says why a turn was refused, and scrolls to a new one."""
    if refusal := take_refusal(page):
        st.error(plain(refusal[0]), icon=":material/error:")
    if chat.started:
        scroll_to_end(f"{chat.stored_up_to} {len(chat.runs)}")


def _box(page: PageContext, name: str) -> str:
    """The box's key, `draft-USER-THREAD`, under which page.js keeps what is typed."""
    parts = (*page.user_key, page.graph), (name or page.thread.id, name)
    return "-".join(["draft", *(sha256(ascii(part).encode()).hexdigest()[:12] for part in parts)])


def send(page: PageContext, model: str, text: str) -> None:
    thread, past = page.thread, st.query_params.get("checkpoint") or None
    if past:
        thread.checkpoint(past)  # raises if it is unknown, before anything is written
    if model != page.workspace.models.registry.canonical(thread.model):
        thread.configure(model=model)
    start_turn(page, text)


def start_turn(page: PageContext, given: Any) -> None:
    page.thread.start(given, at=st.query_params.get("checkpoint") or None)
    page.go()
    st.session_state["just sent"] = True


def was_just_sent() -> bool:
    return bool(st.session_state.pop("just sent", False))


def give_back(page: PageContext, reason: str, text: str, name: str = "") -> None:
    """Say why a message was not sent, and put it back in the box."""
    st.session_state[f"refusal {_box(page, name)}"] = (reason, text)


def take_refusal(page: PageContext, name: str = "") -> tuple[str, str] | None:
    return cast(tuple[str, str] | None, st.session_state.pop(f"refusal {_box(page, name)}", None))


def _toggle(page: PageContext, option: str, value: bool) -> None:
    def save(on: bool) -> None:
        page.thread.configure(**{option: on})
        page.stay()

    st.toggle(option.title(), **bound(page.key(option), value, save))
