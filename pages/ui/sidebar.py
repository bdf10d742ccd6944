"""The sidebar: pages, user and threads."""

import streamlit as st

from agent.demo import DEMO_TENANT
from agent.errors import ConflictError
from agent.threads.checkpoint import preview

from .demo import draw_demo_controls, show_demo
from .dialogs import attempt_in_dialog, dialog
from .session import CHAT_PAGE, LAB_PAGE, LESSONS_PAGE, MEMORY_PAGE, Visit, attempt, bound
from .text import plain
from .thread_files import import_thread
from .thread_menu import delete_thread, rename_thread

PAGE_SIZE = 15
PAGES = {
    CHAT_PAGE: ("Chat", "forum"),
    MEMORY_PAGE: ("Memory", "neurology"),
    LAB_PAGE: ("Lab", "science"),
    LESSONS_PAGE: ("Lessons", "school"),
}


def draw_navigation(visit: Visit) -> None:
    with st.sidebar:
        address = visit.address()
        with st.grid(2, min_column_width=100, gap="xsmall"):
            for page, (label, icon) in PAGES.items():
                st.page_link(
                    page,
                    label=label,
                    icon=f":material/{icon}:",
                    query_params=address,
                    width="stretch",
                )
        name, tenant = visit.user.name, visit.user.tenant
        st.selectbox(
            "User" if "tenant" not in address else f"User in {plain(tenant)}",
            sorted({name, *visit.workspace.users(tenant)}, key=str.casefold),
            accept_new_options=True,
            help="Type a new name to add a user. Users share no threads and no memories.",
            **bound(f"user {tenant} {name}", name, lambda chosen: _switch_user(visit, chosen)),
        )
        if tenant == DEMO_TENANT:
            draw_demo_controls(visit)
        if visit.workspace.settings.database == "memory":
            st.warning("Nothing is saved: a restart forgets all threads and memories.")


def _switch_user(visit: Visit, name: str | None) -> None:
    if name:
        user = visit.workspace.user(name, visit.user.tenant)
        user.create()
        visit.go(user=user.name, thread=next((t.thread_id for t in user.threads(1)), None))


def draw_threads(visit: Visit) -> None:
    with st.sidebar:
        with st.container(horizontal=True, gap="xsmall", wrap=False):
            st.button(
                "New thread",
                icon=":material/add:",
                type="primary",
                width="stretch",
                on_click=lambda: visit.go(thread=visit.user.thread().id),
            )
            st.menu_button(
                "More",
                [
                    "New thread without memory",
                    "New thread with my own thread_id",
                    "Import a thread",
                    "Open the demo",
                ],
                key="new thread",
                on_click=_more,
                args=(visit,),
            )
        query = st.text_input(
            "Search threads",
            key=f"search {visit.user.tenant} {visit.user.name}",
            type="search",
            placeholder="Search threads",
            label_visibility="collapsed",
            max_chars=200,
            live=True,
        )
        with st.container(gap="xxsmall", key="rows-threads"):
            _draw_rows(visit, query.strip())


def _draw_rows(visit: Visit, query: str) -> None:
    limit = st.session_state.get("threads shown", PAGE_SIZE)
    if query:
        found = [(m.thread, m.excerpt) for m in visit.user.search_threads(query, limit + 1)]
    else:
        found = [(record, "") for record in visit.user.threads(limit + 1)]
    rows = {
        r.thread_id: (r.title, r.options.memory, excerpt, r.approval)
        for r, excerpt in found[:limit]
    }
    if not query and visit.thread.id not in rows:
        rows = {
            visit.thread.id: (
                visit.thread.title,
                visit.thread.options.memory,
                "",
                visit.thread.approvals.waiting(),
            ),
            **rows,
        }

    for thread_id, (title, memory, excerpt, approval) in rows.items():
        detail = plain(thread_id) + ("" if memory else " · no memory")
        lines = [plain(preview(title, 28)) or "New thread", f":small[:gray[{detail}]]"]
        lines += [f":small[{plain(excerpt)}]"] if excerpt else []
        lines += [":orange-badge[needs approval]"] if approval else []
        is_open = thread_id == visit.thread.id
        st.button(
            "  \n".join(lines),
            key=f"open {thread_id}",
            type="secondary" if is_open else "tertiary",
            width="stretch",
            wrap=True,
            on_click=visit.go,
            kwargs={"thread": thread_id},
        )
        if is_open and visit.thread.record():
            with st.container(horizontal=True, horizontal_alignment="right", gap=None):
                for label, action in (("Rename", rename_thread), ("Delete", delete_thread)):
                    st.button(
                        f":small[{label}]",
                        type="tertiary",
                        size="small",
                        on_click=action,
                        args=(visit,),
                    )
    if not rows:
        st.caption("No title or message has these words.")
    if len(found) > limit:
        more = {"threads shown": limit + 2 * PAGE_SIZE}
        st.button("Show more", type="tertiary", on_click=st.session_state.update, args=(more,))


def _more(visit: Visit) -> None:
    if "without" in st.session_state["new thread"]:
        attempt(_start, visit, None, False)
    elif "demo" in st.session_state["new thread"]:
        attempt(show_demo, visit)
    elif "Import" in st.session_state["new thread"]:
        import_thread(visit)
    else:
        _name_thread(visit)


def _start(visit: Visit, thread_id: str | None, memory: bool) -> None:
    thread = visit.user.thread(thread_id)
    if thread.record():
        raise ConflictError(f"You already have a thread called {thread.id}.")
    thread.configure(memory=memory)
    visit.go(thread=thread.id)


@dialog("New thread")
def _name_thread(visit: Visit) -> None:
    with st.form("name thread", border=False):
        thread_id = st.text_input("thread_id", placeholder="user-session-1")
        memory = st.toggle("Long-term memory", value=True)
        if st.form_submit_button("Start", type="primary"):
            attempt_in_dialog(lambda: _start(visit, thread_id, memory))
