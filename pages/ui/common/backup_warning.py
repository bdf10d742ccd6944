"""Before something is erased: which backups will still hold it."""

from collections.abc import Sequence

import streamlit as st

from threadglass.agent.upkeep.backup_contents import Erased, about_backups, backups_holding

from .markdown import plain
from .page_context import PageContext


def draw_backup_warning(page: PageContext, erased: Sequence[Erased]) -> None:
    settings = page.workspace.settings
    if (files := backups_holding(settings, erased)) or settings.storage == "postgres":
        note = "The teacher's backups may still hold it." if page.student else None
        st.caption(note or plain(about_backups(settings, files)))
