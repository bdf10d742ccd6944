"""The open class: its invitation, and starting another."""

import streamlit as st
from threadglass.agent.classroom.classes import Class

from ...server.invitation import addresses, qr_code
from ...server.resources import shared_sign_ins
from ..common.dialogs import attempt_in_dialog, dialog
from ..common.markdown import plain
from ..common.page_context import MEMORY_PAGE, PageContext, attempt
from .roster import draw_roster


def draw_class(page: PageContext) -> None:
    classes = shared_sign_ins().classes
    group, (address, *others) = classes.current(), addresses(st.context.url)
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        picture = qr_code(address, group.code).svg_data_uri(scale=6, border=3, light="white")
        st.image(picture, width=200, alt="A QR code of the address, with the class code")
        with st.container(gap="xsmall"):
            st.metric(f"Join {plain(group.name)} at", plain(address))
            st.metric("Class code", group.code)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Start a new class", on_click=_start, args=(group,))
        st.button(
            "Change the code",
            help="Whoever is signed in stays so.",
            on_click=attempt,
            args=(classes.renew_code,),
        )
        shared = {"tenant": group.name, "shared": "1"}
        st.page_link(
            MEMORY_PAGE,
            label="The class's shared knowledge",
            icon=":material/neurology:",
            query_params=shared,
        )
        if others:
            st.caption(
                f"If that address fails, try {' or '.join(f'`{other}`' for other in others)}."
            )
    draw_roster(page, group)


@dialog("Start a new class")
def _start(group: Class) -> None:
    classes = shared_sign_ins().classes
    st.markdown(f"The students of **{plain(group.name)}** are signed out. All their data stays.")
    with st.form("new class", border=False):
        name = st.text_input("Name of the new class", classes.free_name())
        if st.form_submit_button("Start it", type="primary"):
            attempt_in_dialog(lambda: classes.start(name))
    if earlier := classes.earlier():
        with st.container(horizontal=True, vertical_alignment="bottom"):
            chosen = st.selectbox("Or open an earlier class or tenant", earlier)
            if st.button("Reopen"):
                attempt_in_dialog(lambda: classes.reopen(chosen))
