"""Where a phrase is held, and which threads can reach it."""

import streamlit as st
from threadglass.agent.isolation.trace import MAX_PHRASE_LENGTH, Place, trace

from threadglass import InputError

from ..common.markdown import plain
from ..common.page_context import CHAT_PAGE, PageContext

PLACES_SHOWN = 60
THREADS_SHOWN = 30


def draw_trace(page: PageContext, *, links: bool = True) -> None:
    name = plain(page.user.name)
    st.caption(
        f"Searches all that {name}, of the tenant {plain(page.user.tenant)}, may see: every "
        "branch of their threads, and their memories."
    )
    phrase = st.text_input(
        "A word or phrase", key=page.key("trace"), placeholder="Bern", max_chars=MAX_PHRASE_LENGTH
    )
    if not phrase.strip():
        return
    bar = st.empty()
    try:
        found = trace(
            page.user, phrase, lambda done: bar.progress(done, "Reading every checkpoint")
        )
    except InputError as error:
        bar.error(plain(str(error)))
        return
    bar.empty()
    if not found.places:
        st.success(f"Nothing of {name}'s holds it, and none of their threads can reach it.")
        return

    held, reached = st.columns([3, 2], gap="large")
    with held:
        st.subheader("Where it is held", anchor=False)
        for place in found.places[:PLACES_SHOWN]:
            _draw_place(page, place, links)
        if len(found.places) > PLACES_SHOWN:
            st.caption(
                f"and {len(found.places) - PLACES_SHOWN:,} more. A longer phrase finds fewer."
            )
    with reached:
        st.subheader("Which threads can reach it", anchor=False)
        for title, reaches in (("Can", True), ("Cannot", False)):
            threads = [
                (id_, routes) for id_, routes in found.routes.items() if bool(routes) == reaches
            ]
            for thread_id, routes in threads[:THREADS_SHOWN]:
                how = f"through {' and '.join(routes)}" if routes else ""
                st.markdown(
                    f":{'violet' if reaches else 'gray'}-badge[{title}] **{plain(thread_id)}** "
                    f"{how}"
                )
            if len(threads) > THREADS_SHOWN:
                st.caption(f"and {len(threads) - THREADS_SHOWN:,} more")


def _draw_place(page: PageContext, place: Place, links: bool) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        heading = f":blue-badge[{place.kind}] :small[:gray[{plain(place.where)}]]"
        st.markdown(f"{heading}  \n{plain(place.excerpt)}", width="stretch")
        if place.thread_id and links:
            address = page.address(thread=place.thread_id, checkpoint=place.checkpoint)
            st.page_link(CHAT_PAGE, label="Open", query_params=address)
