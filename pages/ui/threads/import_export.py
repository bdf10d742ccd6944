"""Exporting the open thread, and importing one."""

from functools import partial

import streamlit as st

from threadglass import to_json, to_markdown
from threadglass.agent.threads.files.schema import ThreadFile

from ..common import PageContext, confirm, dialog, download, errors_shown, plain
from ..common.jobs import start_import
from ..common.markdown import file_stem
from ..common.uploads import read_once


@dialog("Export thread")
def export_thread(page: PageContext) -> None:
    thread = page.thread
    if thread.record() is None:
        st.caption("There is nothing in this thread yet.")
        return
    name = file_stem(thread.id)
    download("Markdown", lambda: to_markdown(thread), f"{name}.md")
    st.caption("The current branch, to read.")
    download("JSON", lambda: to_json(thread), f"{name}.json")
    st.caption("Every branch, with tags and metadata. Any user can import it.")


@dialog("Import a thread")
def import_thread(page: PageContext) -> None:
    kinds = " from this graph" if page.graph else ", or a list of roles and contents"
    file = st.file_uploader(f"A thread exported as JSON{kinds}", ["json"])
    if not page.student:
        st.caption("For a larger file, use the command `threads import`.")
    if file:
        with errors_shown("Nothing was imported."):
            _offer_import(page, read_once(file, page.thread.read_file))


def _offer_import(page: PageContext, document: ThreadFile) -> None:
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

    confirm("Import", run)
