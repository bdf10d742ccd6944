"""What each page of an opened database begins and ends with."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeVar, cast

import streamlit as st

from threadglass import Database, StorageError
from threadglass.agent.checkpoints.database import Found

from ...server.resources import served, shared_database, shared_workspace
from ...server.routes import DATABASE, draw_links
from ..common import link, plain
from ..common.dialogs import dialog_was_opened
from ..common.page_setup import set_up_page

T = TypeVar("T")


@dataclass(frozen=True)
class DatabasePage:
    database: Database
    version: object
    address: dict[str, str]
    in_dialog: bool

    def ask(self, method: Callable[..., T], *arguments: Any) -> T:
        """Calls a method of the database. Its answer is kept until the database changes."""
        return cast(T, _answer(self.database, self.version, method, *arguments))

    def find(self, phrase: str) -> list[Found]:
        """It reads everything. So in a busy database, it rests ten times as long as it took."""
        last, version, until, found = st.session_state.get("found", (None, None, 0, []))
        if last != phrase or (version != self.version and time.monotonic() > until):
            started = time.monotonic()
            with st.spinner("Reading the database"):
                found = self.database.find(phrase)
            until = started + 10 * (time.monotonic() - started)
            st.session_state["found"] = phrase, self.version, until, found
        return cast(list[Found], found)


@lru_cache(maxsize=16)
def _answer(database: Database, version: object, method: Any, *arguments: Any) -> Any:
    return method(database, *arguments)


def begin_database_page() -> DatabasePage:
    set_up_page("wide")
    database, address = shared_database(), st.query_params.to_dict()
    with st.sidebar:
        draw_links([*DATABASE], {name: address[name] for name in {"thread"} & {*address}})
        if served().graph:
            user = {"user": latest_user()}
            link("Chat", label="Your graph", icon=":material/account_tree:", query_params=user)
        st.caption(f":material/lock: Read only: {plain(database.location)}")
    return DatabasePage(database, database.version(), address, dialog_was_opened())


def latest_user() -> str:
    return next(iter(shared_workspace().users()), "guest")


@st.fragment(run_every=2)
def follow_writes(page: DatabasePage, is_searching: bool = False) -> None:
    # The first call is part of drawing the page. Were it to redraw, a busy database would never
    # rest.
    is_timer, st.session_state["drawn"] = st.session_state.get("drawn") is page, page
    if is_timer and st.query_params.to_dict() == page.address and not page.in_dialog:
        with suppress(StorageError):
            _, version, until, _ = st.session_state.get("found", (None, page.version, 0, []))
            is_due = is_searching and version != page.version and time.monotonic() > until
            if is_due or page.database.version() != page.version:
                st.rerun()
