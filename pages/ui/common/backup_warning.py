"""Before something is erased: which backups will still hold it."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st
from threadglass.agent.settings import Settings
from threadglass.agent.upkeep.backup_contents import about_backups

from .markdown import plain
from .page_context import PageContext


def draw_copies(page: PageContext, find: Callable[[Settings], list[Path]]) -> None:
    settings = page.workspace.settings
    if (files := find(settings)) or settings.storage == "postgres":
        note = "The teacher's backups may still hold it." if page.student else None
        st.caption(note or plain(about_backups(settings, files)))
