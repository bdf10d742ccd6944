"""What can be done to the open thread as a whole."""

from collections.abc import Callable

import streamlit as st

from agent.errors import ConflictError
from agent.options import MAX_SYSTEM_PROMPT_LENGTH, ThreadOptions
from agent.threads.catalogue import ThreadRecord
from agent.threads.thread import Thread
from agent.tools import TOOLS
from agent.upkeep.copies import backups_with_threads

from .copies import draw_copies
from .dialogs import attempt_in_dialog, dialog
from .going_back import list_changes
from .metadata import metadata_field, parse_metadata
from .session import Visit
from .setup import add_model
from .text import plain
from .thread_files import export_thread


def draw_thread_menu(visit: Visit) -> None:
    dialogs: dict[str, Callable[[Visit], None]] = {
        "System prompt and temperature": _tune,
        "Tools and approvals": _set_policies,
        "Metadata": _annotate,
        "Export": export_thread,
        "Clear": lambda visit: clear_thread(visit, visit.thread.record()),
    }
    if not visit.student:
        dialogs["Add a model"] = add_model
    st.menu_button(
        "Thread",
        dialogs,
        key="thread menu",
        type="tertiary",
        on_click=lambda: dialogs[st.session_state["thread menu"]](visit),
    )


@dialog("Rename thread")
def rename_thread(visit: Visit) -> None:
    with st.form("rename", border=False):
        title = st.text_input("Title", visit.thread.title)
        st.caption(f"Its thread_id stays {plain(visit.thread.id)}.")
        if st.form_submit_button("Rename", type="primary"):
            attempt_in_dialog(lambda: visit.thread.rename(title), visit.stay)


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
        attempt_in_dialog(lambda: visit.thread.configure(**changes), visit.stay)


@dialog("Tools and approvals")
def _set_policies(visit: Visit) -> None:
    options, words = visit.thread.options, {"run": "Run", "ask": "Ask first", "off": "Off"}
    with st.form("policies", border=False):
        chosen = {
            name: st.radio(
                plain(name),
                words,
                list(words).index(options.policy(name)),
                words.__getitem__,
                horizontal=True,
            )
            for name in TOOLS
        }
        st.caption("The choice for remember also holds for learning in the background.")
        if st.form_submit_button("Save", type="primary"):
            attempt_in_dialog(lambda: visit.thread.configure(tools=chosen), visit.stay)


@dialog("This thread's metadata")
def _annotate(visit: Visit) -> None:
    with st.form("metadata", border=False):
        text = metadata_field("Your own labels. The model never sees them.", visit.thread.metadata)
        if st.form_submit_button("Save", type="primary"):
            attempt_in_dialog(lambda: visit.thread.annotate(parse_metadata(text)), visit.stay)


@dialog("Clear this thread?")
def clear_thread(visit: Visit, record: ThreadRecord | None) -> None:
    if record is None:
        st.caption("There is nothing in this thread yet.")
        return
    st.markdown(f"All messages and checkpoints of {_named(visit, record)} will be gone for good.")
    st.caption("Its thread_id, its settings, a title that you typed, and long-term memory stay.")
    draw_copies(visit, lambda settings: backups_with_threads(settings, [record]))
    if st.button("Clear thread", type="primary"):
        attempt_in_dialog(
            lambda: _still(visit, record).clear(), visit.go, done=f"Cleared {record.thread_id}."
        )


@dialog("Delete this thread?")
def delete_thread(visit: Visit, record: ThreadRecord) -> None:
    undo = False
    st.markdown(f"{_named(visit, record)} and all its checkpoints will be gone for good.")
    if changes := visit.thread.traces.in_force():
        st.markdown("Its changes to long-term memory stay, unless you undo them:")
        list_changes(changes)
        undo = st.checkbox("Undo these too")
    draw_copies(visit, lambda settings: backups_with_threads(settings, [record]))
    with st.container(horizontal=True):
        if st.button("Delete thread", type="primary"):
            attempt_in_dialog(
                lambda: _still(visit, record).delete(undo_memories=undo),
                lambda: visit.go(thread=None),
                done=f"Deleted {record.thread_id}.",
            )
        if st.button("Keep it"):
            st.rerun()


def _named(visit: Visit, record: ThreadRecord) -> str:
    title = plain(record.title) or "Untitled"
    return f"**{title}** ({plain(visit.user.name)}'s thread {plain(record.thread_id)})"


def _still(visit: Visit, shown: ThreadRecord) -> Thread:
    if visit.thread.existing().id != shown.id:
        raise ConflictError("That thread is gone already. This is a new one with its thread_id.")
    return visit.thread
