"""The storage page: what takes the space, and backups and cleanup."""

import psutil
import streamlit as st

from agent.upkeep.usage import in_units, size_warning, usage
from pages.ui.navigation import draw_navigation
from pages.ui.session import begin_page
from pages.ui.storage_chores import draw_backups, draw_cleanup
from pages.ui.storage_users import draw_users
from pages.ui.text import plain

visit = begin_page("wide", for_students=False)
workspace = visit.workspace
draw_navigation(visit, users=False)

st.title("Storage", anchor=False)
in_memory = workspace.settings.storage == "memory"
st.caption(
    "Everything is held in this process's memory." if in_memory else plain(workspace.location)
)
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
        draw_users(visit, users)
elif cleanup.open:
    with cleanup:
        draw_cleanup(visit)
else:
    with backups:
        draw_backups(visit)
