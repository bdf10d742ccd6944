"""The top of the sidebar: the pages, and whose data they show."""

from dataclasses import replace

import streamlit as st

from threadglass import Workspace
from threadglass.agent.lessons.demo_data import DEMO_TENANT
from threadglass.agent.upkeep.usage import size_warning

from ...server.resources import graph_names, served
from ...server.routes import DATABASE, draw_links, link, routes
from .account import draw_account
from .demo_controls import draw_demo_controls
from .jobs import draw_import
from .markdown import plain
from .page_context import (
    PageContext,
)
from .widgets import bound


def draw_navigation(page: PageContext, *, users: bool = True) -> None:
    workspace, address = page.workspace, page.address()
    with st.sidebar:
        shown = [name for name, route in routes().items() if route.for_students or not page.student]
        draw_links([name for name in shown if name not in DATABASE], address)
        if served().open:
            link("Threads", label="The opened database", icon=":material/folder_open:")
        if len(graph_names()) > 1:
            chosen = bound("graph", page.graph, lambda name: _switch_graph(page, name))
            st.selectbox("Graph", graph_names(), **chosen)
        if workspace.settings.share:
            draw_account(page.student)
        draw_import(page)
        if not page.student:
            if users:
                _draw_user_picker(page)
            for warning in filter(None, (workspace.trouble, _size_warning(workspace, page.graph))):
                st.warning(plain(warning))
        if page.exercise:
            back = {"icon": ":material/arrow_back:", "query_params": address}
            link("Lessons", label="Back to the exercise", **back)
            st.caption(
                "Your graph, with the app's checkpointer and store. These chats are not kept."
            )
        elif workspace.settings.storage == "memory":
            st.warning("Nothing is saved: a restart forgets all threads and memories.")


@st.cache_resource(ttl=30, show_spinner=False)
def _size_warning(_workspace: Workspace, graph: str | None) -> str | None:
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
    if tenant == DEMO_TENANT and not page.graph:
        draw_demo_controls(page)
    elif "tenant" in page.address() and not page.is_acting:
        st.button(f"Leave {plain(tenant)}", size="small", on_click=st.query_params.clear)


def _switch_graph(page: PageContext, name: str) -> None:
    st.query_params.from_dict(replace(page, graph=name).address(thread=None))


def _switch_user(page: PageContext, name: str | None) -> None:
    if name:
        user = page.workspace.user(name, page.user.tenant)
        if not page.is_acting:
            user.create()
        st.query_params.from_dict(page.address_of(user))
