"""Serves the app."""

import threading
import time
import webbrowser

from .common import model_ready


def serve(port: int | None, model: str | None, *, open_browser: bool) -> None:
    from streamlit.web import cli

    from ..settings import APP_FOLDER, load_settings

    load_settings()  # a bad value is better named here than on a page
    with model_ready(model):
        if open_browser:
            threading.Thread(target=_open_when_ready, daemon=True).start()
        arguments = ["run", str(APP_FOLDER / "streamlit_app.py")]
        cli.main([*arguments, *(["--server.port", str(port)] if port else [])])


def _open_when_ready() -> None:
    import streamlit as st

    while not st.runtime.exists():
        time.sleep(0.1)
    webbrowser.open(f"http://127.0.0.1:{st.get_option('server.port')}")
