"""Adding, editing, erasing and importing memories."""

import json
from collections.abc import Sequence

import streamlit as st

from threadglass import ConflictError, InputError, Memory, MemoryCollection
from threadglass.agent.memory.files.formats import Entry, read_entries
from threadglass.agent.memory.files.import_export import import_entries, new_entries
from threadglass.agent.memory.memory import DEFAULT_FOLDER, Value, is_plain_text, text_of
from threadglass.agent.text.preview import preview

from ...server.routes import link
from ..common import (
    PageContext,
    attempt_in_dialog,
    dialog,
    errors_shown,
    notify,
    plain,
    submit,
)
from ..common.backup_warning import draw_backup_warning
from .namespaces import View

PREVIEW_ROWS = 8
TRACED = 50
MAX_IMPORTED = 50_000  # they are saved in one transaction, which makes other writers wait


def offer_undo(done: str, collection: MemoryCollection, versions: Sequence[Memory]) -> None:
    st.session_state["undo"] = (done, collection, versions)


def _fields(text: str, folder: str, is_json: bool) -> tuple[str, str, bool]:
    return (
        st.text_area("Memory", text, placeholder="I am vegetarian"),
        st.text_input("Namespace", folder, help="Use / for levels, as in preferences/food."),
        st.checkbox("This is a JSON object", is_json),
    )


def _content(text: str, is_json: bool) -> str | Value:
    if not is_json:
        return text
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"That is not valid JSON: {error}.") from None
    if not isinstance(value, dict):
        raise InputError('A JSON memory is an object, such as {"diet": "vegetarian"}.')
    return value


@dialog("Add a memory")
def add_memory(view: View) -> None:
    with st.form("add memory", border=False):
        text, folder, is_json = _fields("", view.folder or DEFAULT_FOLDER, False)
        pinned = st.checkbox("Pin it, so that every prompt has it")
        submit("Save", lambda: _add(view.collection, _content(text, is_json), folder, pinned))


def _add(collection: MemoryCollection, content: str | Value, folder: str, pinned: bool) -> None:
    before = collection.clock()
    memory = collection.add(content, namespace=folder, pinned=pinned)
    notify(f"{'Already there' if collection.clock() == before else 'Saved'}, in {memory.folder}.")


@dialog("Edit memory")
def edit_memory(collection: MemoryCollection, memory: Memory) -> None:
    is_json = not is_plain_text(memory.value or {})
    text = json.dumps(memory.value, indent=2, ensure_ascii=False) if is_json else memory.text
    seen = f"seen {memory.id} {memory.version}"

    def save() -> None:
        version = st.session_state.pop(seen, memory.version)
        content = _content(text, is_json)
        try:
            edited = collection.edit(memory.id, content, namespace=folder, version=version)
        except ConflictError as error:
            if (newest := collection.get(memory.id)).status != "live" or newest.version == version:
                raise
            # They have now seen the other version, so a second Save is a choice.
            st.session_state[seen] = newest.version
            raise ConflictError(f"{error} — Save again to replace that with yours.") from None
        if edited.version != version:
            offer_undo("Saved.", collection, [edited])

    with st.form("edit memory", border=False):
        text, folder, is_json = _fields(text, memory.folder, is_json)
        submit("Save", save)


@dialog("Erase for good?")
def erase_memories(page: PageContext, collection: MemoryCollection, ids: list[str]) -> None:
    first = f"“{plain(preview(collection.get(ids[0]).text, 200))}”"
    what = first if len(ids) == 1 else f"{len(ids):,} memories"
    st.markdown(f"This blanks every version of {what}. It cannot be undone.")
    if len(ids) > 1:
        lines = [f"- {plain(preview(collection.get(id_).text, 120))}" for id_ in ids[:PREVIEW_ROWS]]
        lines += [f"- and {len(ids) - PREVIEW_ROWS:,} more"] if ids[PREVIEW_ROWS:] else []
        st.markdown("\n".join(lines))
    versions = [version for id_ in ids[:TRACED] for version in collection.history(id_)]
    if chats := page.user.threads_that_said(versions):
        st.markdown("These chats still contain the words. Delete them to remove those too.")
        for record in chats:
            label = f"{plain(record.thread_id)} · {plain(record.title)}"
            link("Chat", label=label, query_params=page.address(thread=record.thread_id))
    if len(ids) > TRACED:
        st.caption(f"Chats were searched for the first {TRACED} only.")
    draw_backup_warning(page, versions)
    if st.button("Erase for good", type="primary"):
        st.session_state.pop("undo", None)
        attempt_in_dialog(lambda: collection.erase(*ids), done=f"Memories erased: {len(ids):,}.")


@dialog("Import memories", width="medium")
def import_memories(collection: MemoryCollection) -> None:
    st.caption(
        "JSON from Threadglass, Open WebUI or mem0, a spreadsheet with a `text` or `memory` "
        "column, or a list with one fact a line."
    )
    file = st.file_uploader(
        "File", ["json", "csv", "tsv", "txt", "md"], label_visibility="collapsed"
    )
    if file:
        with errors_shown("Nothing was imported."):
            _offer_import(collection, read_entries(file.name, file.getvalue(), MAX_IMPORTED))


def _offer_import(collection: MemoryCollection, entries: list[Entry]) -> None:
    new = new_entries(collection, entries)
    st.markdown(f"**{len(new):,} new**, {len(entries) - len(new):,} already there.")
    for entry in new[:PREVIEW_ROWS]:
        st.text(f"{'/'.join(entry.folder)}: {preview(text_of(entry.value), 120)}")
    if len(new) > PREVIEW_ROWS:
        st.caption(f"and {len(new) - PREVIEW_ROWS:,} more")
    if st.button(f"Import {len(new):,}", type="primary", disabled=not new):
        with st.spinner("Importing"):
            offer_undo(f"Imported {len(new):,}.", collection, import_entries(collection, entries))
        st.rerun()
