"""Where a phrase is held, and which threads can reach it."""

from functools import partial

import streamlit as st

from threadglass import InputError
from threadglass.agent.isolation.custom.trace import trace_graph
from threadglass.agent.isolation.trace import MAX_PHRASE_LENGTH, Place, trace

from ...server.routes import link
from ..common import PageContext, plain, row

PLACES_SHOWN = 60
THREADS_SHOWN = 30


def draw_trace(page: PageContext, *, links: bool = True) -> None:
    name = plain(page.user.name)
    st.caption(
        f"Searches all that {name}, of the tenant {plain(page.user.tenant)}, may see: every "
        f"branch of their threads, and {'the store' if page.graph else 'their memories'}."
    )
    phrase = st.text_input(
        "A word or phrase", key=page.key("trace"), placeholder="Bern", max_chars=MAX_PHRASE_LENGTH
    )
    if not phrase.strip():
        return
    bar = st.empty()
    try:
        search = partial(trace_graph, only_own=bool(page.student)) if page.graph else trace
        found = search(page.user, phrase, partial(bar.progress, text="Reading every checkpoint"))
    except InputError as error:
        bar.error(plain(str(error)))
        return
    bar.empty()
    if not found.places and page.graph:
        st.info(
            "It is in none of these. What the graph keeps in its own variables is not searched."
        )
        return
    if not found.places:
        st.success(f"Nothing of {name}'s holds it, and none of their threads can reach it.")
        return

    held, reached = st.columns([3, 2], gap="large")
    with held:
        st.subheader("Where it is held", anchor=False)
        for place in found.places[:PLACES_SHOWN]:
            _draw_place(page, place, links)
        if more := found.places[PLACES_SHOWN:]:
            st.caption(f"and {len(more):,} more. A longer phrase finds fewer.")
    with reached:
        st.subheader("Which threads can reach it", anchor=False)
        for badge, reaches in ((":violet-badge[Can]", True), (":gray-badge[Cannot]", False)):
            threads = [thread for thread in found.routes.items() if bool(thread[1]) == reaches]
            for thread_id, routes in threads[:THREADS_SHOWN]:
                how = f"through {plain(' and '.join(routes))}" if routes else ""
                st.markdown(f"{badge} **{plain(thread_id)}** {how}")
            if len(threads) > THREADS_SHOWN:
                st.caption(f"and {len(threads) - THREADS_SHOWN:,} more")


def _draw_place(page: PageContext, place: Place, links: bool) -> None:
    with row(border=True):
        heading = f":blue-badge[{place.kind}] :small[:gray[{plain(place.where)}]]"
        st.markdown(f"{heading}  \n{plain(place.excerpt)}", width="stretch")
        if place.thread_id and links:
            address = page.address(thread=place.thread_id, checkpoint=place.checkpoint)
            link("Chat", label="Open", query_params=address)
