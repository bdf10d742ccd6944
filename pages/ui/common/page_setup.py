"""What every page begins with."""

from pathlib import Path
from typing import Literal

import streamlit as st

from ...server.origin_policy import SCRIPT
from ...server.tab_sockets import this_tab

Layout = Literal["centered", "wide"]

ASSETS = Path(__file__).parents[1] / "assets"
ICON, LOGO, STYLE = (
    (ASSETS / name).read_text(encoding="utf-8") for name in ("icon.svg", "logo.svg", "style.css")
)


def set_up_page(layout: Layout) -> None:
    if tab := this_tab():
        tab.watched = None  # that was for the page before
    st.set_page_config(page_icon=ICON, layout=layout)
    st.logo(LOGO, size="large", icon_image=ICON)
    st.html(f"<style>{STYLE}</style>")
    with st.container(key="unseen"):
        st.html(f"<script>{SCRIPT}</script>", unsafe_allow_javascript=True)
        _redraw_after_a_restart()


def scroll_to_end(mark: str) -> None:
    """page.js does it, once for each new mark."""
    st.html(f'<span data-scroll-once="{hash(mark)}"></span>')


@st.fragment(run_every=3600)
def _redraw_after_a_restart() -> None:
    """Only a page with a timer reconnects after a restart. Others would lose their next click."""
