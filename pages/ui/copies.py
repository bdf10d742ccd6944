"""Before something is erased: which backups will still hold it."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

from agent.settings import Settings
from agent.upkeep.copies import about_backups

from .session import Visit
from .text import plain


def draw_copies(visit: Visit, find: Callable[[Settings], list[Path]]) -> None:
    settings = visit.workspace.settings
    if (files := find(settings)) or settings.storage == "postgres":
        note = "The teacher's backups may still hold it." if visit.student else None
        st.caption(note or plain(about_backups(settings, files)))
