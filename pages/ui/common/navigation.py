"""The top of the sidebar: the pages, and whose data they show."""

import streamlit as st

from threadglass import Workspace
from threadglass.agent.lessons.demo_data import DEMO_TENANT
from threadglass.agent.upkeep.usage import size_warning

from .account import draw_account
from .demo_controls import draw_demo_controls
from .jobs import draw_import
from .markdown import plain
from .page_context import (
    CHAT_PAGE,
    CLASS_PAGE,
    LAB_PAGE,
    LESSONS_PAGE,
    MEMORY_PAGE,
    STORAGE_PAGE,
    PageContext,
)
from .widgets import bound

PAGES = {
    CHAT_PAGE: ("Chat", "forum"),
    MEMORY_PAGE: ("Memory", "neurology"),
    LAB_PAGE: ("Lab", "science"),
    LESSONS_PAGE: ("Lessons", "school"),
}
OWNERS_PAGES = {STORAGE_PAGE: ("Storage", "database"), CLASS_PAGE: ("Class", "groups")}


def draw_navigation(page: PageContext, *, users: bool = True) -> None:
    workspace, address = page.workspace, page.address()
    with st.sidebar:
        with st.grid(2, min_column_width=100, gap="xxsmall"):
            for path, (label, icon) in (PAGES if page.student else PAGES | OWNERS_PAGES).items():
                icon = f":material/{icon}:"
                st.page_link(path, label=label, icon=icon, query_params=address, width="stretch")
        if workspace.settings.share:
            draw_account(page.student)
        draw_import(page)
        if not page.student:
            if users:
                _draw_user_picker(page)
            for warning in filter(None, (workspace.trouble, _size_warning(workspace))):
                st.warning(plain(warning))
        if workspace.settings.storage == "memory":
            st.warning("Nothing is saved: a restart forgets all threads and memories.")


@st.cache_resource(ttl=30, show_spinner=False)
def _size_warning(_workspace: Workspace) -> str | None:
    return size_warning(_workspace)


def _draw_user_picker(page: PageContext) -> None:
    name, tenant = page.user.name, page.user.tenant
    st.selectbox(
        f"User in {plain(tenant)}" if "tenant" in page.address() else "User",
        sorted({name, *page.workspace.users(tenant)}, key=str.casefold),
        accept_new_options=not page.is_acting,
        help=None if page.is_acting else "Type a new name to add a user. Users share nothing.",
        **bound(f"user {tenant} {name}", name, lambda chosen: _switch_user(page, chosen)),
    )
    if tenant == DEMO_TENANT:
        draw_demo_controls(page)
    elif "tenant" in page.address() and not page.is_acting:
        st.button(f"Leave {plain(tenant)}", size="small", on_click=st.query_params.clear)


def _switch_user(page: PageContext, name: str | None) -> None:
    if name:
        user = page.workspace.user(name, page.user.tenant)
        if not page.is_acting:
            user.create()
        st.query_params.from_dict(page.address_of(user))
