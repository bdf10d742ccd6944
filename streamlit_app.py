"""Navigation and server set-up. Run it with `streamlit run streamlit_app.py`."""

import streamlit as st

from threadglass import ThreadglassError
from threadglass.agent import free_folder_names
from threadglass.pages.server.app import lifespan, middleware
from threadglass.pages.server.routes import routes
from threadglass.pages.ui.common.error_page import show_error

free_folder_names()  # Streamlit has put this folder on sys.path


def main() -> None:
    try:
        pages = [
            st.Page(route.script, title=f"{name} · Threadglass", url_path=route.path)
            if route.path
            else st.Page(route.script, title="Threadglass", default=True)
            for name, route in routes().items()
        ]
        # The sidebar has its own links, which carry the user and thread along.
        st.navigation(pages, position="hidden").run()
    except ThreadglassError as error:  # it names its cause, so the log needs no traceback
        show_error(error)


# Given a function, Streamlit ignores its legacy routing for a folder named pages/, which
# would let a deep link skip this file.
app = st.App(main, middleware=middleware(), lifespan=lifespan, on_script_error=show_error)
