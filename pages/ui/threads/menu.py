"""What can be done to the open thread as a whole."""

from collections.abc import Callable, Mapping
from functools import partial

import streamlit as st

from threadglass import ConflictError, Thread, ThreadRecord
from threadglass.agent.thread_options import MAX_SYSTEM_PROMPT_LENGTH, ThreadOptions
from threadglass.agent.tools import TOOLS

from ..common import PageContext, attempt_in_dialog, confirm, dialog, menu, plain, submit
from ..common.backup_warning import draw_backup_warning
from ..common.metadata_field import metadata_field, parse_metadata
from ..models.setup import add_model
from ..timeline.time_travel import list_changes
from .import_export import export_thread

Dialogs = Mapping[str, Callable[[PageContext], None]]


def draw_thread_menu(page: PageContext, settings: Dialogs | None = None) -> None:
    """`settings` come first. By default they are those of our agent."""
    ours: Dialogs = {"System prompt and temperature": _tune, "Tools and approvals": _set_policies}
    dialogs = dict(settings or ours)
    dialogs |= {
        "Metadata": _annotate,
        "Export": export_thread,
        "Clear": lambda page: clear_thread(page, page.thread.record()),
    }
    if not (page.student or page.graph):
        dialogs["Add a model"] = add_model
    menu("Thread", {label: partial(show, page) for label, show in dialogs.items()}, "thread menu")


@dialog("Rename thread")
def rename_thread(page: PageContext) -> None:
    with st.form("rename", border=False):
        title = st.text_input("Title", page.thread.title)
        st.caption(f"Its thread_id stays {plain(page.thread.id)}.")
        submit("Rename", lambda: page.thread.rename(title), page.stay)


@dialog("This thread's settings", width="medium")
def _tune(page: PageContext) -> None:
    options = page.thread.options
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
        attempt_in_dialog(lambda: page.thread.configure(**changes), page.stay)


@dialog("Tools and approvals")
def _set_policies(page: PageContext) -> None:
    options, words = page.thread.options, {"run": "Run", "ask": "Ask first", "off": "Off"}
    with st.form("policies", border=False):
        choose = partial(st.radio, options=words, format_func=words.__getitem__, horizontal=True)
        chosen = {
            name: choose(plain(name), index=[*words].index(options.policy(name))) for name in TOOLS
        }
        st.caption("The choice for remember also holds for learning in the background.")
        submit("Save", lambda: page.thread.configure(tools=chosen), page.stay)


@dialog("This thread's metadata")
def _annotate(page: PageContext) -> None:
    with st.form("metadata", border=False):
        text = metadata_field("Your own labels. The model never sees them.", page.thread.metadata)
        submit("Save", lambda: page.thread.annotate(parse_metadata(text)), page.stay)


@dialog("Clear this thread?")
def clear_thread(page: PageContext, record: ThreadRecord | None) -> None:
    if record is None:
        st.caption("There is nothing in this thread yet.")
        return
    st.markdown(f"All messages and checkpoints of {_named(page, record)} will be gone for good.")
    st.caption("Its thread_id, its settings, a title that you typed, and long-term memory stay.")
    draw_backup_warning(page, [record])
    done = f"Cleared {record.thread_id}."
    confirm("Clear thread", lambda: _still(page, record).clear(), page.go, done=done)


@dialog("Delete this thread?")
def delete_thread(page: PageContext, record: ThreadRecord) -> None:
    undo = False
    st.markdown(f"{_named(page, record)} and all its checkpoints will be gone for good.")
    if page.graph:
        st.caption("What it wrote to the store stays.")
    elif changes := page.thread.traces.in_force():
        st.markdown("Its changes to long-term memory stay, unless you undo them:")
        list_changes(changes)
        undo = st.checkbox("Undo these too")
    draw_backup_warning(page, [record])
    with st.container(horizontal=True):
        confirm(
            "Delete thread",
            lambda: _still(page, record).delete(undo_memories=undo),
            lambda: page.go(thread=None),
            done=f"Deleted {record.thread_id}.",
        )
        if st.button("Keep it"):
            st.rerun()


def _named(page: PageContext, record: ThreadRecord) -> str:
    title = plain(record.title) or "Untitled"
    return f"**{title}** ({plain(page.user.name)}'s thread {plain(record.thread_id)})"


def _still(page: PageContext, shown: ThreadRecord) -> Thread:
    if page.thread.existing().id != shown.id:
        raise ConflictError("That thread is gone already. This is a new one with its thread_id.")
    return page.thread
