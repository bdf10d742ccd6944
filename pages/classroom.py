"""The teacher's page: how to join, who is here, and how far they have come."""

import streamlit as st

from pages.ui.navigation import draw_navigation
from pages.ui.session import begin_page

visit = begin_page("wide", for_students=False)
draw_navigation(visit, users=False)

if visit.workspace.settings.share:
    from pages.ui.classroom import draw_class  # its libraries load only on a shared server

    draw_class(visit)
else:
    st.title("Teach a class", anchor=False)
    st.markdown("Only this computer can open the app now. To let a class in, start it again with:")
    st.code("python start.py --share", None, width="content")
    st.markdown(
        "Students then join from their own devices with a class code, and each has threads and "
        "memories of their own. Yours stay private. This page will show who is here, and how far "
        "they have come in the lessons."
    )
