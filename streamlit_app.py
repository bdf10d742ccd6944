"""Navigation and server set-up. Run it with `streamlit run streamlit_app.py`."""

import streamlit as st

from threadglass import ThreadglassError
from threadglass.agent import free_folder_names
from threadglass.pages.server.app import lifespan, middleware
from threadglass.pages.ui.common.error_page import show_error

free_folder_names()  # Streamlit has put this folder on sys.path


def main() -> None:
    pages = [
        st.Page("pages/chat.py", title="Threadglass", default=True),
        st.Page("pages/memory.py", title="Memory · Threadglass", url_path="memory"),
        st.Page("pages/isolation.py", title="Lab · Threadglass", url_path="isolation"),
        st.Page("pages/lessons.py", title="Lessons · Threadglass", url_path="lessons"),
        st.Page("pages/storage.py", title="Storage · Threadglass", url_path="storage"),
        st.Page("pages/classroom.py", title="Class · Threadglass", url_path="class"),
    ]
    # The sidebar has its own links, which carry the user and thread along.
    page = st.navigation(pages, position="hidden")
    try:
        page.run()
    except ThreadglassError as error:  # it names its cause, so the log needs no traceback
        show_error(error)


# Given a function, Streamlit ignores its legacy routing for a folder named pages/, which
# would let a deep link skip this file.
app = st.App(main, middleware=middleware(), lifespan=lifespan, on_script_error=show_error)
