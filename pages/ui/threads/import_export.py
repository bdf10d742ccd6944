"""Exporting the open thread, and importing one."""

from functools import partial

import streamlit as st
from threadglass.agent.threads.files.export import to_json, to_markdown
from threadglass.agent.threads.files.validation import read_thread_file

from threadglass import ThreadglassError

from ..common.dialogs import attempt_in_dialog, dialog
from ..common.jobs import start_import
from ..common.markdown import file_stem, plain
from ..common.page_context import PageContext


@dialog("Export thread")
def export_thread(page: PageContext) -> None:
    thread = page.thread
    if thread.record() is None:
        st.caption("There is nothing in this thread yet.")
        return
    name = file_stem(thread.id)
    st.download_button("Markdown", lambda: to_markdown(thread), f"{name}.md", on_click="ignore")
    st.caption("The current branch, to read.")
    st.download_button("JSON", lambda: to_json(thread), f"{name}.json", on_click="ignore")
    st.caption("Every branch, with tags and metadata. Any user can import it.")


@dialog("Import a thread")
def import_thread(page: PageContext) -> None:
    file = st.file_uploader("A thread exported as JSON, or a list of roles and contents", ["json"])
    if not page.student:
        st.caption("For a larger file, use the command `threads import`.")
    if file is None:
        return
    try:
        # Read once: checking a long thread takes seconds, and each click draws this again.
        if st.session_state.get("thread file", [None])[0] != file.file_id:
            with st.spinner("Checking the file"):
                checked = read_thread_file(file.getvalue(), page.workspace.adapter.schema)
                st.session_state["thread file"] = file.file_id, checked
        document = st.session_state["thread file"][1]
    except ThreadglassError as error:
        st.error(f"{plain(str(error))} Nothing was imported.")
        return
    st.markdown(
        f"**{plain(document.title) or 'Untitled'}** · {len(document.checkpoints):,} checkpoints"
    )
    if document.unreadable:
        st.warning(
            f"It came from a damaged thread. {len(document.unreadable):,} of its messages are "
            "only in the file, and will not be in the chat."
        )
    thread_id = st.text_input("thread_id", document.thread_id)

    def run() -> None:
        thread = page.user.thread(thread_id)
        if start_import(page, thread.id, partial(thread.restore, document)):
            page.go(thread=thread.id)

    if st.button("Import", type="primary"):
        attempt_in_dialog(run)
