"""The sidebar's list of threads."""

from functools import partial
from typing import Any

import streamlit as st

from threadglass import ConflictError, ThreadRecord
from threadglass.agent.text.preview import preview

from ..common import PageContext, button, dialog, menu, plain, row, submit
from ..common.demo_controls import show_demo
from .import_export import import_thread
from .menu import delete_thread, rename_thread

PAGE_SIZE = 15
MARKED_SHOWN = 30


def draw_threads(page: PageContext) -> None:
    with st.sidebar:
        with row(gap="xsmall", wrap=False):
            look = {"icon": ":material/add:", "type": "primary", "width": "stretch"}
            button("New thread", lambda: page.go(thread=page.user.thread().id), **look)
            actions = {
                "New thread without memory": partial(_start, page, None, memory=False),
                "New thread with my own thread_id": partial(_name_thread, page),
                "Import a thread": partial(import_thread, page),
            }
            if page.graph:
                del actions["New thread without memory"]
            elif not page.student:
                actions["Open the demo"] = partial(show_demo, page)
            menu("More", actions, "new thread", type="secondary")
        query = st.text_input(
            "Search threads",
            key=f"search {page.user.tenant} {page.user.name}",
            type="search",
            placeholder="Search threads",
            label_visibility="collapsed",
            max_chars=200,
            live=True,
        )
        with st.container(gap="xxsmall", key="rows-threads"):
            _draw_rows(page, query.strip())


def _draw_rows(page: PageContext, query: str) -> None:
    limit = st.session_state.get("threads shown", PAGE_SIZE)
    if query:
        found = [(m.thread, m.excerpt) for m in page.user.search_threads(query, limit + 1)]
    else:
        # Pinned threads come first, and those that wait for an approval are listed however old.
        marked, recent = page.user.marked_threads(MARKED_SHOWN), page.user.threads(limit + 1)
        pinned = [record for record in marked if record.pinned]
        listed = {record.id: record for record in (*pinned, *recent[:limit], *marked)}
        limit, found = len(listed), [(r, "") for r in (listed | {r.id: r for r in recent}).values()]
        if all(record.thread_id != page.thread.id for record, _ in found[:limit]):
            _draw_row(page, page.thread.id, page.thread.record())
    for record, excerpt in found[:limit]:
        _draw_row(page, record.thread_id, record, excerpt)
    if query and not found:
        st.caption("No title or message has these words.")
    if len(found) > limit:
        more = {"threads shown": limit + 2 * PAGE_SIZE}
        button("Show more", st.session_state.update, more, type="tertiary")


def _draw_row(
    page: PageContext, thread_id: str, record: ThreadRecord | None, excerpt: str = ""
) -> None:
    details = [plain(thread_id)]
    details += ["no memory"] if record and not record.options.memory else []
    details += ["pinned"] if record and record.pinned else []
    title = plain(preview(record.title if record else "", 28)) or "New thread"
    lines = [title, f":small[:gray[{' · '.join(details)}]]"]
    lines += [f":small[{plain(excerpt)}]"] if excerpt else []
    waits = "needs an answer" if page.graph else "needs approval"
    lines += [f":orange-badge[{waits}]"] if record and record.approval else []
    is_open = thread_id == page.thread.id
    st.button(
        "  \n".join(lines),
        key=f"open {thread_id}",
        type="secondary" if is_open else "tertiary",
        width="stretch",
        wrap=True,
        on_click=page.go,
        kwargs={"thread": thread_id},
    )
    if is_open and record:
        actions: dict[str, tuple[Any, ...]] = {
            "Unpin" if record.pinned else "Pin": (page.thread.pin, not record.pinned),
            "Rename": (rename_thread, page),
            "Delete": (delete_thread, page, record),
        }
        with st.container(horizontal=True, horizontal_alignment="right", gap=None):
            for label, action in actions.items():
                button(f":small[{label}]", *action, type="tertiary", size="small")


def _start(page: PageContext, thread_id: str | None, memory: bool) -> None:
    thread = page.user.thread(thread_id)
    if thread.record():
        raise ConflictError(f"You already have a thread called {thread.id}.")
    thread.configure(**{} if page.graph else {"memory": memory})
    page.go(thread=thread.id)


@dialog("New thread")
def _name_thread(page: PageContext) -> None:
    with st.form("name thread", border=False):
        thread_id = st.text_input("thread_id", placeholder="user-session-1")
        memory = bool(page.graph) or st.toggle("Long-term memory", value=True)
        submit("Start", lambda: _start(page, thread_id, memory))
