"""One page of memories, with what can be done to each and to several at once."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st

from threadglass import Memory
from threadglass.agent.memory.learning.save import accept, to_replace

from ..common import PageContext, button, plain, row
from .details import byline, provenance, show_details
from .dialogs import edit_memory, erase_memories, offer_undo
from .namespaces import View

PAGE_SIZE = 12
SEARCH_LIMIT = 200


def draw_search_status(page: PageContext) -> None:
    embedder = page.workspace.embedder
    if embedder.download:
        _draw_download(page)
    elif embedder.problem:
        with row():
            st.caption(f"Search is by keyword only. {plain(embedder.problem)}", width="content")
            if embedder.name != "none" and not page.student:
                st.button("Try again", size="small", on_click=embedder.start)


@st.fragment(run_every=0.5)
def _draw_download(page: PageContext) -> None:
    if progress := page.workspace.embedder.download:
        st.progress(progress.fraction, f"{plain(str(progress))}. Until then, search is by keyword.")
    else:
        page.redraw()


def draw_undo(page: PageContext, view: View) -> None:
    done, collection, versions = st.session_state.get("undo", ("", None, []))
    # Undo is offered only until the memory changes again.
    is_here = versions and collection.owner() == view.collection.owner()
    if is_here and collection.is_newest(versions[-1]):
        with row():
            st.markdown(f":material/check: {done}", width="content")
            button("Undo", _undo, view, versions, size="small")


def _undo(view: View, versions: Sequence[Memory]) -> None:
    st.session_state.pop("undo", None)
    view.collection.undo_change(*versions)


def draw_memories(page: PageContext, view: View, query: str) -> None:
    pager = page.key(f"page {view.is_shared} {view.status} {view.folder} {query}")
    collection, folder = view.collection, view.folder
    found = collection.search(query, SEARCH_LIMIT, namespace=folder, wait=False) if query else []
    total = len(found) if query else view.count
    pages = max(1, math.ceil(total / PAGE_SIZE))
    start = (min(st.session_state.get(pager, 1), pages) - 1) * PAGE_SIZE
    memories = found[start : start + PAGE_SIZE]
    if not query:
        memories = collection.list(folder, status=view.status, limit=PAGE_SIZE, offset=start)
    if not memories:
        nothing = "Nothing here yet. Add a fact, import a file, or tell the agent about yourself."
        if view.is_shared:
            advice = "Add a fact, or import a file." if view.may_change else ""
            nothing = f"Nothing is shared yet. {advice}"
        st.info("No memory bears on that." if query else nothing)
        return

    toolbar = row()
    with st.container(gap="xsmall"):
        chosen = [memory.id for memory in memories if _draw_row(page, view, memory)]
    with toolbar:
        st.caption(f"{total:,} {'memory' if total == 1 else 'memories'}", width="content")
        if chosen and view.may_change:
            _draw_bulk(page, view, chosen, total, found)
    if pages > 1:
        st.pagination(pages, key=pager)


def _draw_bulk(
    page: PageContext, view: View, chosen: list[str], total: int, found: list[Memory]
) -> None:
    if total > len(chosen) and st.checkbox(f"Select all {total:,}"):
        every = found or view.collection.list(view.folder, status=view.status)
        chosen = [memory.id for memory in every if memory.owner == view.collection.owner()]
    if view.status != "deleted":
        button(f"Delete {len(chosen):,}", _delete, view, chosen, size="small")
    button(f"Erase {len(chosen):,}", erase_memories, page, view.collection, chosen, size="small")


def _draw_row(page: PageContext, view: View, memory: Memory) -> bool:
    """Whether it is ticked."""
    # A user's search also finds shared knowledge, which is changed in its own view.
    is_own = view.may_change and memory.owner == view.collection.owner()
    with row(border=True, key=f"memory-{memory.id}"):
        ticked = st.checkbox(
            f"Select {plain(memory.text[:40])}",
            key=f"tick {memory.id} {memory.version}",
            label_visibility="collapsed",
            disabled=not is_own,
        )
        with st.container(gap=None):
            st.text(memory.text or "Erased")
            marks = [f":violet-badge[score {memory.score:.2f}]"] if memory.score is not None else []
            marks += [":blue-badge[pinned]"] if memory.pinned else []
            place = f"{plain(memory.place)} · key {plain(memory.key)}"
            when = byline(memory) if memory.status == "deleted" else provenance(memory)
            st.caption(" ".join([*marks, f"{place} · {when}"]))
            if old := _would_replace(page, memory):
                st.caption(f":orange[Would replace:] {plain(old.text)}")
        if is_own and memory.value:
            with st.container(horizontal=True, width="content"):
                _draw_actions(page, view, memory)
    return ticked


def _would_replace(page: PageContext, memory: Memory) -> Memory | None:
    return to_replace(memory, page.user.memories) if memory.status == "proposed" else None


def _draw_actions(page: PageContext, view: View, memory: Memory) -> None:
    collection = view.collection

    def action(label: str, *call: Any) -> None:
        button(label, *call, key=f"{label} {memory.id}", type="tertiary")

    if memory.status == "live":
        action("Edit", edit_memory, collection, memory)
        action("Unpin" if memory.pinned else "Pin", collection.pin, memory.id, not memory.pinned)
    elif memory.status == "proposed":
        yes = partial(accept, page.user.memories, memory.id)
        if _would_replace(page, memory):
            action("Replace", yes)
            action("Keep both", partial(yes, keep_both=True))
        else:
            action("Remember", yes)
    action("Details", show_details, page, collection, memory)
    if memory.status == "deleted":
        action("Restore", collection.undo_change, memory)
        action("Erase", erase_memories, page, collection, [memory.id])
    else:
        action("Delete", _delete, view, [memory.id])


def _delete(view: View, ids: list[str]) -> None:
    deleted = view.collection.delete(*ids)
    offer_undo(f"Deleted {len(deleted):,}.", view.collection, deleted)
