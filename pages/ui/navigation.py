"""The top of the sidebar: the pages, and whose data they show."""

import streamlit as st

from agent.demo import DEMO_TENANT
from agent.upkeep.usage import size_warning
from agent.workspace import Workspace

from .demo import draw_demo_controls
from .jobs import draw_import
from .session import (
    CHAT_PAGE,
    CLASS_PAGE,
    LAB_PAGE,
    LESSONS_PAGE,
    MEMORY_PAGE,
    STORAGE_PAGE,
    Visit,
    bound,
)
from .sign_in import draw_account
from .text import plain

PAGES = {
    CHAT_PAGE: ("Chat", "forum"),
    MEMORY_PAGE: ("Memory", "neurology"),
    LAB_PAGE: ("Lab", "science"),
    LESSONS_PAGE: ("Lessons", "school"),
}
OWNERS_PAGES = {STORAGE_PAGE: ("Storage", "database"), CLASS_PAGE: ("Class", "groups")}


def draw_navigation(visit: Visit, *, users: bool = True) -> None:
    workspace, address = visit.workspace, visit.address()
    with st.sidebar:
        with st.grid(2, min_column_width=100, gap="xxsmall"):
            for page, (label, icon) in (PAGES if visit.student else PAGES | OWNERS_PAGES).items():
                st.page_link(
                    page,
                    label=label,
                    icon=f":material/{icon}:",
                    query_params=address,
                    width="stretch",
                )
        if workspace.settings.share:
            draw_account(visit.student)
        draw_import(visit)
        if not visit.student:
            if users:
                _draw_user_picker(visit)
            for warning in filter(None, (workspace.trouble, _size_warning(workspace))):
                st.warning(plain(warning))
        if workspace.settings.storage == "memory":
            st.warning("Nothing is saved: a restart forgets all threads and memories.")


@st.cache_resource(ttl=30, show_spinner=False)
def _size_warning(_workspace: Workspace) -> str | None:
    return size_warning(_workspace)


def _draw_user_picker(visit: Visit) -> None:
    name, tenant = visit.user.name, visit.user.tenant
    st.selectbox(
        f"User in {plain(tenant)}" if "tenant" in visit.address() else "User",
        sorted({name, *visit.workspace.users(tenant)}, key=str.casefold),
        accept_new_options=not visit.is_acting,
        help=None if visit.is_acting else "Type a new name to add a user. Users share nothing.",
        **bound(f"user {tenant} {name}", name, lambda chosen: _switch_user(visit, chosen)),
    )
    if tenant == DEMO_TENANT:
        draw_demo_controls(visit)
    elif "tenant" in visit.address() and not visit.is_acting:
        st.button(f"Leave {plain(tenant)}", size="small", on_click=st.query_params.clear)


def _switch_user(visit: Visit, name: str | None) -> None:
    if name:
        user = visit.workspace.user(name, visit.user.tenant)
        if not visit.is_acting:
            user.create()
        st.query_params.from_dict(visit.address_of(user))
