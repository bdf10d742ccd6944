"""Rename, tune or delete the open thread."""

import streamlit as st

from agent.options import MAX_SYSTEM_PROMPT_LENGTH, ThreadOptions

from .dialogs import attempt_in_dialog, dialog
from .session import Visit
from .setup import add_model
from .text import plain


def draw_thread_menu(visit: Visit) -> None:
    dialogs = {
        "Rename": _rename,
        "System prompt and temperature": _tune,
        "Add a model": add_model,
        "Delete": _delete,
    }
    st.menu_button(
        "Thread",
        dialogs,
        key="thread menu",
        type="tertiary",
        on_click=lambda: dialogs[st.session_state["thread menu"]](visit),
    )


@dialog("Rename thread")
def _rename(visit: Visit) -> None:
    with st.form("rename", border=False):
        title = st.text_input("Title", visit.thread.title)
        st.caption(f"Its thread_id stays {plain(visit.thread.id)}.")
        if st.form_submit_button("Rename", type="primary"):
            attempt_in_dialog(lambda: visit.thread.rename(title), visit.go)


@dialog("This thread's settings", width="medium")
def _tune(visit: Visit) -> None:
    options = visit.thread.options
    with st.form("tune", border=False):
        prompt = st.text_area(
            "System prompt", options.system_prompt, 200, max_chars=MAX_SYSTEM_PROMPT_LENGTH
        )
        heat = st.slider(
            "Temperature", 0.0, 2.0, options.temperature, 0.1, help="Higher is less predictable."
        )
        with st.container(horizontal=True):
            save = st.form_submit_button("Save", type="primary")
            reset = st.form_submit_button("Back to defaults")
    if save or reset:
        chosen = ThreadOptions() if reset else ThreadOptions(system_prompt=prompt, temperature=heat)
        changes = chosen.model_dump(include={"system_prompt", "temperature"})
        attempt_in_dialog(lambda: visit.thread.configure(**changes), visit.go)


@dialog("Delete this thread?")
def _delete(visit: Visit) -> None:
    st.markdown(
        f"**{plain(visit.thread.id)}** and all its checkpoints will be gone for good. "
        "Memories that it saved stay on the Memory page."
    )
    with st.container(horizontal=True):
        if st.button("Delete thread", type="primary"):
            attempt_in_dialog(visit.thread.delete, lambda: visit.go(thread=None))
        if st.button("Keep it"):
            st.rerun()
