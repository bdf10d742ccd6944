"""The teacher's page: how to join, who is here, and how far they have come."""

import streamlit as st

from threadglass.agent import launcher
from threadglass.pages.ui.common import begin_page
from threadglass.pages.ui.common.navigation import draw_navigation

page = begin_page("wide", for_students=False)
draw_navigation(page, users=False)

if page.workspace.settings.share:
    from threadglass.pages.ui.classroom.overview import draw_class

    draw_class(page)
else:
    st.title("Teach a class", anchor=False)
    st.markdown("Only this computer can open the app now. To let a class in, start it again with:")
    st.code(f"{launcher()} --share", None, width="content")
    st.markdown(
        "Students then join from their own devices with a class code, and each has threads and "
        "memories of their own. Yours stay private. This page will show who is here, and how far "
        "they have come in the lessons."
    )
