"""The storage page's cleanup and backups."""

import streamlit as st

from threadglass import Cleanup
from threadglass.agent.storage.sqlite.backups import FOR_POSTGRES, Backups
from threadglass.agent.upkeep.usage import in_units

from ..common import (
    PageContext,
    attempt,
    attempt_in_dialog,
    button,
    dialog,
    local_time,
    notify,
    plain,
    row,
)
from ..common.backup_warning import draw_backup_warning
from ..common.table import draw_table

LISTED = 30


def draw_cleanup(page: PageContext) -> None:
    with row(vertical_alignment="bottom"):
        days = st.number_input(
            "Threads idle for more days than", 0, 100_000, 30, width=260, key="idle days"
        )
        plan = Cleanup(page.workspace, f"{days}d")
        look = {"key": "remove idle", "type": "primary", "disabled": not plan.idle}
        button(f"Remove {len(plan.idle):,}", _open_confirmation, page, **look)
    rule = "Nothing is removed unless you ask."
    if age := page.workspace.settings.retention:
        rule = f"Threads idle for {plain(age)} are removed by themselves."
    st.caption(f"Pinned threads and all memories stay. {rule}")
    if not plan.idle:
        st.info("No thread has been idle for that long.")
    else:
        _draw_plan(plan)


def _draw_plan(plan: Cleanup, name: str = "") -> None:
    rows = [
        (tenant, user, record.thread_id, record.title, local_time(record.updated_at))
        for tenant, user, record in plan.idle[:LISTED]
    ]
    draw_table(["Tenant", "User", "thread_id", "Title", "Last used"], rows, words=5, name=name)
    if len(plan.idle) > LISTED:
        st.caption(f"The oldest {LISTED}. The command `cleanup` lists them all.")


def _open_confirmation(page: PageContext) -> None:
    days = st.session_state["idle days"]  # a number that was typed arrives with the click
    _confirm(page, days, Cleanup(page.workspace, f"{days}d"))


@dialog("Remove these threads?", width="medium")
def _confirm(page: PageContext, days: int, plan: Cleanup) -> None:
    if not plan.idle:
        st.info(f"No thread has been idle for more than {days:,} days.")
        return
    st.markdown(
        f"Threads idle for more than **{days:,} days**, which will be gone for good with their "
        f"checkpoints: **{len(plan.idle):,}**"
    )
    with st.container(height=280 if len(plan.idle) > 6 else "content", border=False):
        _draw_plan(plan, "to remove")
    records = [idle.record for idle in plan.idle]
    draw_backup_warning(page, records)
    if st.button("Remove for good", type="primary"):
        bar = st.progress(0)
        attempt_in_dialog(lambda: notify(f"Threads removed: {len(plan.run(bar.progress)):,}."))


def draw_backups(page: PageContext) -> None:
    settings = page.workspace.settings
    if settings.storage == "memory":
        st.info("There is no database on disk to back up. To keep a user's data, export the user.")
        return
    if settings.storage == "postgres":
        st.info(plain(FOR_POSTGRES))
        return
    backups = Backups(settings.home)
    if st.button("Back up now", type="primary"):
        with st.spinner("Copying"):
            attempt(backups.take, "manual")
    daily = f"One is made each day that the app runs, and the last {settings.backups} are kept."
    st.caption(
        f"{daily if settings.backups else 'Daily backups are off.'} They are in "
        f"{plain(str(backups.folder))}. To go back to one, stop the app and run the command "
        "`restore FILE`."
    )
    if files := [(file.name, file.stat()) for file in backups.list()]:
        rows = [(name, local_time(stat.st_mtime), in_units(stat.st_size)) for name, stat in files]
        draw_table(["File", "Made", "Size"], rows, words=2)
