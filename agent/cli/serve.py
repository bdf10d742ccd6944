"""Serves the app."""

import os
import threading
import time
import webbrowser

import threadglass
from threadglass import InputError

from .common import model_ready, settings


def serve(port: int | None, model: str | None, *, share: bool, open_browser: bool) -> None:
    from streamlit.web import cli

    from .. import APP_FOLDER

    if share:
        os.environ["THREADGLASS_SHARE"] = "true"
    # A bad value is better named here than on a page.
    if target := settings().graph:
        from ..graphs.custom.source import source_of

        source_of(target)  # an error in its code is shown on the page, until it is mended
    if course := settings().course:
        from ..exercises.exercise import all_exercises
        from ..lessons.lesson import all_lessons

        for exercise in all_exercises(course).values():
            if exercise.checks and exercise.lesson not in (None, *all_lessons(course)):
                known = ", ".join(all_lessons(course))
                raise InputError(f"In checks/{exercise.file_name}, LESSON can be one of: {known}.")
    if database := settings().open:
        threadglass.Database(database)
    if share := settings().share:
        os.environ.setdefault("STREAMLIT_SERVER_ADDRESS", "0.0.0.0")
    os.environ.setdefault("STREAMLIT_LOGGER_HIDE_WELCOME_MESSAGE", str(share))  # ours says more
    with model_ready(model):
        if open_browser:
            path = "/class" if share else ""
            threading.Thread(target=_open_when_ready, args=(path,), daemon=True).start()
        arguments = ["run", str(APP_FOLDER / "streamlit_app.py")]
        cli.main([*arguments, *(["--server.port", str(port)] if port else [])])


def _open_when_ready(path: str) -> None:
    import streamlit as st

    while not st.runtime.exists():
        time.sleep(0.1)
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    webbrowser.open(f"{scheme}://127.0.0.1:{st.get_option('server.port')}{path}")
