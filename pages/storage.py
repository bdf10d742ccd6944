"""The storage page: what takes the space, and backups and cleanup."""

import psutil
import streamlit as st

from threadglass import usage
from threadglass.agent.upkeep.usage import in_units, size_warning
from threadglass.pages.ui.common import begin_page, plain
from threadglass.pages.ui.common.navigation import draw_navigation
from threadglass.pages.ui.storage.cleanup_and_backups import draw_backups, draw_cleanup
from threadglass.pages.ui.storage.users import draw_users

page = begin_page("wide", for_students=False)
workspace = page.workspace
draw_navigation(page, users=False)

st.title("Storage", anchor=False)
in_memory = "Everything is held in this process's memory."
st.caption(in_memory if workspace.settings.storage == "memory" else plain(workspace.location))
if warning := size_warning(workspace):
    st.warning(f"{warning} Cleanup can make room.")

with st.spinner("Measuring"):
    users = usage(workspace)
with st.container(horizontal=True):
    st.metric("All data", in_units(workspace.backend.size()))
    st.metric("Threads", f"{sum(len(user.threads) for user in users):,}")
    st.metric("Checkpoints", f"{sum(user.checkpoints for user in users):,}")
    st.metric("RAM in use", in_units(psutil.Process().memory_info().rss))

people, cleanup, backups = st.tabs(
    ["Users", "Cleanup", "Backups"], key="storage", on_change="rerun"
)
if people.open:
    with people:
        draw_users(page, users)
elif cleanup.open:
    with cleanup:
        draw_cleanup(page)
else:
    with backups:
        draw_backups(page)
