"""Sizes by user and thread, and exporting, importing or erasing all of one user."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from threadglass import ConflictError, User, export_user, import_user, read_user
from threadglass.agent.accounts.keys import Namespace
from threadglass.agent.stored_data import DEFAULT_TENANT
from threadglass.agent.upkeep.usage import UserUsage, in_units
from threadglass.agent.upkeep.user_file import UserFile, is_someone_else

from ...server.resources import other_workspaces, shared_workspace
from ...server.routes import link
from ..common import (
    PageContext,
    attempt_in_dialog,
    button,
    dialog,
    download,
    errors_shown,
    local_time,
    plain,
    row,
)
from ..common.backup_warning import draw_backup_warning
from ..common.jobs import start_import
from ..common.markdown import file_stem
from ..common.sandboxes import close_sandboxes
from ..common.table import draw_table
from ..common.uploads import read_once

USERS_SHOWN = 40
THREADS_SHOWN = 20


def draw_users(page: PageContext, users: Sequence[UserUsage]) -> None:
    by_name = {_name(user): user for user in users}
    with st.container(horizontal=True):
        name = st.selectbox(
            "Look at one user",
            sorted(by_name, key=str.casefold),
            None,
            key="user to look at",
            placeholder="Choose a user",
            label_visibility="collapsed",
            disabled=not users,
        )
        if not page.graph:
            button("Import a user", _import, page, icon=":material/upload:")
    if name in by_name:
        _draw_user(page, by_name[name])
    elif users:
        rows = [
            (_name(user), len(user.threads), user.checkpoints, user.memories, in_units(user.size))
            for user in users[:USERS_SHOWN]
        ]
        draw_table(["User", "Threads", "Checkpoints", "Memories", "Size"], rows)
        if len(users) > USERS_SHOWN:
            st.caption(f"The largest {USERS_SHOWN} of {len(users):,} users.")
    else:
        st.info("Nothing is stored yet. Users appear here with their first message.")


def _name(user: UserUsage) -> str:
    return user.name if user.tenant == DEFAULT_TENANT else f"{user.name}  (in {user.tenant})"


def _draw_user(page: PageContext, usage: UserUsage) -> None:
    user = page.workspace.user(usage.name, usage.tenant)
    with row():
        file = file_stem(user.name) + ".json"
        if not page.graph:
            download("Export", lambda: export_user(user), file, icon=":material/download:")
        button("Erase", erase_user, page, user, user.memories.owner(), icon=":material/delete:")
        link("Chat", label="Open their chats", query_params=page.address_of(user))
    if not usage.threads:
        st.caption(f"{plain(user.name)} has no threads.")
        return
    rows = []
    for record, checkpoints, size in usage.threads[:THREADS_SHOWN]:
        name = record.thread_id + (" (pinned)" if record.pinned else "")
        used = local_time(record.updated_at)
        rows.append((name, record.title, used, checkpoints, in_units(size)))
    draw_table(["thread_id", "Title", "Last used", "Checkpoints", "Size"], rows, words=3)
    if len(usage.threads) > THREADS_SHOWN:
        st.caption(f"The largest {THREADS_SHOWN} of {len(usage.threads):,} threads.")


def in_every_graph(user: User) -> list[User]:
    """The default graph's comes last. It holds the sign-in, and erasing that frees the name."""
    every = *other_workspaces(), shared_workspace()
    return [workspace.user(user.name, user.tenant) for workspace in every]


def described(user: User) -> str:
    return f"**{plain(user.name)}**, of the tenant **{plain(user.tenant)}**,"


@dialog("Erase this user?")
def erase_user(page: PageContext, user: User, owner: Namespace | None) -> None:
    st.markdown(
        f"All threads, memories and lessons of {described(user)} will be gone for good, "
        "with any sign-in. The name is then free for anyone."
    )
    confirm_erasing(page, user, owner, "Erase", *(each.erase for each in in_every_graph(user)))


def confirm_erasing(
    page: PageContext, user: User, owner: Namespace | None, verb: str, *steps: Callable[[], object]
) -> None:
    """`owner` was the user's namespace when the dialog opened. It protects a new user who has taken
    the same name since."""

    def check() -> None:
        user.account.find(anew=True)
        if user.memories.owner() != owner:
            raise ConflictError(f"That {user.name} has been erased already.")

    everywhere = in_every_graph(user)
    threads = sum(len(each.threads()) for each in everywhere)
    memories = sum(each.count_memories() for each in everywhere)
    where = ", in all graphs" if len(everywhere) > 1 else ""
    st.markdown(f"Threads: **{threads:,}** · memories: **{memories:,}**{where}")
    draw_backup_warning(page, [user])
    if st.button(f"{verb} for good", type="primary"):
        done = f"{user.name} has been {'erased' if verb == 'Erase' else 'reset'}."
        with st.spinner("Erasing"):
            attempt_in_dialog(check, lambda: close_sandboxes(page, user), *steps, done=done)


@dialog("Import a user")
def _import(page: PageContext) -> None:
    upload = st.file_uploader("A user exported as JSON", ["json"])
    st.caption("For a larger file, use the command `users import`.")
    if upload:
        with errors_shown("Nothing was imported."):
            _offer_import(page, read_once(upload, read_user))


def _offer_import(page: PageContext, file: UserFile) -> None:
    live = sum(memory.status == "live" for memory in file.memories)
    st.markdown(f"Threads: **{len(file.threads):,}** · memories: **{live:,}**")
    name, tenant = st.text_input("Name", file.name), st.text_input("Tenant", file.tenant)
    user, merge = page.workspace.user(name, tenant), False
    if is_taken := is_someone_else(user, file):
        st.warning(
            f"{described(user)} exists already, with nothing from this file. Type another name."
        )
        merge = st.checkbox(f"Or merge the file into {plain(user.name)}. This cannot be undone")
    if st.button("Import", type="primary", disabled=is_taken and not merge):
        work = partial(import_user, user, file, merge=merge)
        attempt_in_dialog(lambda: start_import(page, user.name, work))
