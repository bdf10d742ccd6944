"""The list of an opened database's threads, and one thread's messages."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import groupby
from typing import cast

import streamlit as st
from langchain_core.messages import BaseMessage, HumanMessage

from threadglass import Database, GraphThread, ThreadglassError
from threadglass.agent.checkpoints.history import History, SavedCheckpoint, chat_field
from threadglass.agent.messages.values import messages_in
from threadglass.agent.text.preview import preview
from threadglass.agent.threads.catalogue.checkpoint_row import name_nodes

from ...server.resources import graph_names, shared_workspace
from ...server.routes import routes
from ..common import button, dialog, errors_shown, limit_of, plain, row, show_more
from ..common.page_setup import scroll_to_end
from ..messages.stored import draw_any_messages, draw_question, reply_box
from ..state.values import draw_value
from .page import DatabasePage, latest_user

THREADS_SHOWN = 12
MESSAGES_SHOWN = 20


def draw_thread_list(page: DatabasePage) -> str | None:
    """Returns the open one. By default that is the one that was newest when the page opened."""
    threads = page.ask(Database.threads)
    first = st.session_state.setdefault("first thread", threads[0].id) if threads else None
    opened: str | None = st.query_params.get("thread") or first
    with st.sidebar:
        query = st.text_input(
            "Search threads",
            type="search",
            placeholder="Search thread_ids and text",
            label_visibility="collapsed",
            max_chars=200,
        ).strip()
        excerpts = {}
        if query:
            by_id = [thread for thread in threads if query.casefold() in thread.id.casefold()]
            if query not in (thread.id for thread in by_id):
                excerpts = {place.thread: place.excerpt for place in page.find(query)}
            threads = [*dict.fromkeys(by_id + [t for t in threads if t.id in excerpts])]
        limit = limit_of("threads shown", THREADS_SHOWN)
        with st.container(gap="xxsmall", key="rows-threads"):
            for id_, newest, count in threads[:limit]:
                title = excerpts.get(id_) or _title(page.database, id_, newest) or id_
                details = f"{plain(preview(id_, 16))} · {count:,} checkpoint{'s' * (count != 1)}"
                button(
                    f"{plain(preview(title, 28))}  \n:small[:gray[{details}]]",
                    st.query_params.from_dict,
                    {"thread": id_},
                    key=f"open {id_}",
                    type="secondary" if id_ == opened else "tertiary",
                    width="stretch",
                    wrap=True,
                )
        if len(threads) > limit:
            show_more("threads shown", limit, f"Show more of the {len(threads):,} threads")
        elif query and not threads:
            st.caption("No thread has these words.")
    return opened


@lru_cache(maxsize=1000)
def _title(database: Database, thread: str, newest: str) -> str:
    with suppress(ThreadglassError):
        history = database.history(thread)
        messages = messages_in(
            (values := history.values(history.get(newest))).get(chat_field(values))
        )
        return preview(next((m.text for m in messages if m.type == "human"), ""))
    return ""


def draw_chat(messages: Sequence[BaseMessage], thread: str) -> None:
    limit = limit_of(key := f"messages {thread}", MESSAGES_SHOWN)
    if len(messages) > limit:
        show_more(key, limit, f"Show earlier messages ({len(messages) - limit:,})")
    for is_human, group in groupby(messages[-limit:], lambda message: message.type == "human"):
        if is_human:
            for message in group:
                others = [f"[{b['type']}]" for b in message.content_blocks if b["type"] != "text"]
                draw_question(HumanMessage(" ".join([message.text, *others])))
        else:
            with reply_box():
                draw_any_messages([*group])


def draw_ending(page: DatabasePage, history: History, saved: SavedCheckpoint) -> None:
    is_past = "checkpoint" in st.query_params
    for task in [] if is_past else history.tasks(saved):
        if task.error:
            st.error(f"**{plain(task.node)}** failed: {plain(preview(task.error, 600))}")
        for value in task.interrupts:
            with st.container(border=True):
                st.markdown(f":orange-badge[interrupt] **{plain(task.node)}** asks")
                draw_value(value)
    with row(gap="xsmall"):
        if is_past:
            st.markdown(f"**This is the thread at step {saved.step}.**")
            button("Back to the present", st.query_params.from_dict, {"thread": history.key})
        elif following := name_nodes(saved.next):
            st.markdown(f":orange-badge[unfinished] Next: {plain(following)}")
        if graph_names():
            button("Copy and continue", _copy, page, history.key, saved.id, type="primary")
    scroll_to_end(saved.id)


@dialog("Copy and continue")
def _copy(page: DatabasePage, thread_id: str, at: str) -> None:
    with st.form("copy", border=False):
        names = graph_names()
        graph = st.selectbox("Graph", names) if len(names) > 1 else names[0]
        user = st.text_input("User", latest_user())
        copy_id = st.text_input("thread_id of the copy", thread_id[:100])
        st.caption("The copy goes into your graph's own storage. The store's items are not copied.")
        if st.form_submit_button("Copy", type="primary"):
            with errors_shown(), st.spinner("Copying"):
                copy = cast(GraphThread, shared_workspace(graph).user(user).thread(copy_id))
                copy.copy_from(page.database, thread_id, at)
                address = {"user": user, "thread": copy.id, "graph": graph}
                st.switch_page(routes()["Chat"].script, query_params=address)
