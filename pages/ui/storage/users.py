"""Sizes by user and thread, and exporting, importing or erasing all of one user."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st
from threadglass.agent.accounts.keys import Namespace
from threadglass.agent.upkeep.backup_contents import backups_with_user
from threadglass.agent.upkeep.usage import UserUsage, in_units
from threadglass.agent.upkeep.user_file import export_user, import_user, is_someone_else, read_user
from threadglass.agent.workspace.workspace import DEFAULT_TENANT

from threadglass import ConflictError, ThreadglassError, User

from ..common.backup_warning import draw_copies
from ..common.dialogs import attempt_in_dialog, dialog
from ..common.jobs import start_import
from ..common.markdown import file_stem, plain
from ..common.page_context import CHAT_PAGE, PageContext, local_time
from ..common.sandboxes import close_sandboxes
from ..common.table import draw_table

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
        st.button("Import a user", icon=":material/upload:", on_click=_import, args=(page,))
    if name in by_name:
        _draw_user(page, by_name[name])
    elif users:
        draw_table(
            ["User", "Threads", "Checkpoints", "Memories", "Size"],
            [
                (
                    _name(user),
                    len(user.threads),
                    user.checkpoints,
                    user.memories,
                    in_units(user.size),
                )
                for user in users[:USERS_SHOWN]
            ],
        )
        if len(users) > USERS_SHOWN:
            st.caption(f"The largest {USERS_SHOWN} of {len(users):,} users.")
    else:
        st.info("Nothing is stored yet. Users appear here with their first message.")


def _name(user: UserUsage) -> str:
    return user.name if user.tenant == DEFAULT_TENANT else f"{user.name}  (in {user.tenant})"


def _draw_user(page: PageContext, usage: UserUsage) -> None:
    user = page.workspace.user(usage.name, usage.tenant)
    with st.container(horizontal=True, vertical_alignment="center"):
        file = file_stem(user.name) + ".json"
        st.download_button(
            "Export", lambda: export_user(user), file, icon=":material/download:", on_click="ignore"
        )
        st.button(
            "Erase",
            icon=":material/delete:",
            on_click=erase_user,
            args=(page, user, user.memories.owner()),
        )
        st.page_link(CHAT_PAGE, label="Open their chats", query_params=page.address_of(user))
    if not usage.threads:
        st.caption(f"{plain(user.name)} has no threads.")
        return
    draw_table(
        ["thread_id", "Title", "Last used", "Checkpoints", "Size"],
        [
            (
                each.record.thread_id + (" (pinned)" if each.record.pinned else ""),
                each.record.title,
                local_time(each.record.updated_at),
                each.checkpoints,
                in_units(each.size),
            )
            for each in usage.threads[:THREADS_SHOWN]
        ],
        words=3,
    )
    if len(usage.threads) > THREADS_SHOWN:
        st.caption(f"The largest {THREADS_SHOWN} of {len(usage.threads):,} threads.")


def described(user: User) -> str:
    return f"**{plain(user.name)}**, of the tenant **{plain(user.tenant)}**,"


@dialog("Erase this user?")
def erase_user(page: PageContext, user: User, owner: Namespace | None) -> None:
    st.markdown(
        f"All threads, memories and lessons of {described(user)} will be gone for good, "
        "with any sign-in. The name is then free for anyone."
    )
    confirm_erasing(page, user, owner, "Erase", user.erase)


def confirm_erasing(
    page: PageContext, user: User, owner: Namespace | None, verb: str, *steps: Callable[[], object]
) -> None:
    """`owner` is the user's namespace when the dialog opened. A later namesake has another."""

    def check() -> None:
        user.account.find(anew=True)
        if user.memories.owner() != owner:
            raise ConflictError(f"That {user.name} has been erased already.")

    memories = sum(user.memories.namespaces().values())
    st.markdown(f"Threads: **{len(user.threads()):,}** · memories: **{memories:,}**")
    draw_copies(page, lambda settings: backups_with_user(settings, user))
    if st.button(f"{verb} for good", type="primary"):
        done = f"{user.name} has been {'erased' if verb == 'Erase' else 'reset'}."
        with st.spinner("Erasing"):
            attempt_in_dialog(check, lambda: close_sandboxes(page, user), *steps, done=done)


@dialog("Import a user")
def _import(page: PageContext) -> None:
    upload = st.file_uploader("A user exported as JSON", ["json"])
    st.caption("For a larger file, use the command `users import`.")
    if upload is None:
        return
    try:
        file = read_user(upload.getvalue())
    except ThreadglassError as error:
        st.error(f"{plain(str(error))} Nothing was imported.")
        return
    live = sum(memory.status == "live" for memory in file.memories)
    st.markdown(f"Threads: **{len(file.threads):,}** · memories: **{live:,}**")
    name, tenant = st.text_input("Name", file.name), st.text_input("Tenant", file.tenant)
    try:
        user = page.workspace.user(name, tenant)
    except ThreadglassError as error:
        st.error(plain(str(error)))
        return
    merge = False
    if is_taken := is_someone_else(user, file):
        st.warning(
            f"{described(user)} exists already, with nothing from this file. Type another name."
        )
        merge = st.checkbox(f"Or merge the file into {plain(user.name)}. This cannot be undone")
    if st.button("Import", type="primary", disabled=is_taken and not merge):
        work = partial(import_user, user, file, merge=merge)
        attempt_in_dialog(lambda: start_import(page, user.name, work))
