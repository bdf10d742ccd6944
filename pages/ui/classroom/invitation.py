"""The open class: its invitation, and starting another."""

import streamlit as st

from threadglass.agent.classroom.classes import Class

from ...server.invitation import addresses, qr_code
from ...server.resources import shared_sign_ins
from ...server.routes import link
from ..common import PageContext, attempt_in_dialog, button, dialog, plain, row, submit


def draw_invitation(page: PageContext, group: Class) -> None:
    classes, (address, *others) = shared_sign_ins().classes, addresses(st.context.url)
    with row(gap="medium"):
        picture = qr_code(address, group.code).svg_data_uri(scale=6, border=3, light="white")
        st.image(picture, width=200, alt="A QR code of the address, with the class code")
        with st.container(gap="xsmall"):
            st.metric(f"Join {plain(group.name)} at", plain(address))
            st.metric("Class code", group.code)
    with row():
        st.button("Start a new class", on_click=_start, args=(group,))
        button("Change the code", classes.renew_code, help="Whoever is signed in stays so.")
        label, shared = "The class's shared knowledge", {"tenant": group.name, "shared": "1"}
        if not page.graph:
            link("Memory", label=label, icon=":material/neurology:", query_params=shared)
        if others:
            st.caption(f"If that address fails, try `{'` or `'.join(others)}`.")


@dialog("Start a new class")
def _start(group: Class) -> None:
    classes = shared_sign_ins().classes
    st.markdown(f"The students of **{plain(group.name)}** are signed out. All their data stays.")
    with st.form("new class", border=False):
        name = st.text_input("Name of the new class", classes.free_name())
        submit("Start it", lambda: classes.start(name))
    if earlier := classes.earlier():
        with row(vertical_alignment="bottom"):
            chosen = st.selectbox("Or open an earlier class or tenant", earlier)
            if st.button("Reopen"):
                attempt_in_dialog(lambda: classes.reopen(chosen))
