"""Files that are uploaded in a dialog."""

from collections.abc import Callable
from typing import TypeVar, cast

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

T = TypeVar("T")


def read_once(upload: UploadedFile, read: Callable[[bytes], T]) -> T:
    """Checking a large file takes seconds, and each click draws the dialog again."""
    if st.session_state.get("upload", [None])[0] != upload.file_id:
        with st.spinner("Checking the file"):
            st.session_state["upload"] = upload.file_id, read(upload.getvalue())
    return cast(T, st.session_state["upload"][1])
