"""Which user and thread this tab shows. The page's address is the only record of that.

On a shared server, a student is always the user that they signed in as, whatever the address says.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NoReturn

import streamlit as st

from threadglass import InputError, NotFoundError, Thread, User, Workspace
from threadglass.agent.workspace.workspace import DEFAULT_TENANT

from ...server.origin_policy import SCRIPT
from ...server.resources import shared_sign_ins, shared_workspace
from .account import signed_in
from .dialogs import dialog_was_opened, show_notice
from .markdown import plain
from .widgets import row

if TYPE_CHECKING:
    from threadglass.agent.classroom.students import Student

ASSETS = Path(__file__).parents[1] / "assets"
CHAT_PAGE, MEMORY_PAGE = "pages/chat.py", "pages/memory.py"
LAB_PAGE, LESSONS_PAGE = "pages/isolation.py", "pages/lessons.py"
STORAGE_PAGE, CLASS_PAGE = "pages/storage.py", "pages/classroom.py"
ICON, LOGO, STYLE = (
    (ASSETS / name).read_text(encoding="utf-8") for name in ("icon.svg", "logo.svg", "style.css")
)


@dataclass(frozen=True)
class PageContext:
    workspace: Workspace
    user: User
    thread: Thread
    in_dialog: bool
    opened_as: dict[str, str]
    student: "Student | None"  # None for the owner of this computer, and for the teacher
    is_acting: bool  # the teacher is using a student's data
    just_opened: bool  # this tab draws a page for the first time

    def address(self, **changes: str | None) -> dict[str, str]:
        tenant = None if self.user.tenant == DEFAULT_TENANT else self.user.tenant
        parts = {"user": self.user.name, "thread": self.thread.id, "tenant": tenant} | changes
        parts |= {"user": None, "tenant": None} if self.student else {}
        return {name: value for name, value in parts.items() if value is not None}

    def address_of(self, user: User) -> dict[str, str]:
        """Of another user's latest thread."""
        latest = next((record.thread_id for record in user.threads(1)), None)
        return replace(self, user=user).address(thread=latest)

    def go(self, **changes: str | None) -> None:
        # Each write adds an entry to the browser's history, even one that changes nothing.
        if (address := self.address(**changes)) != st.query_params.to_dict():
            st.query_params.from_dict(address)

    def stay(self, **changes: str) -> None:
        """Like `go`, but keeps the rest of the address, such as a checkpoint."""
        self.go(**st.query_params.to_dict() | changes)

    def redraw(self) -> None:
        """For timers. One that fired just before a link was followed still has the old address, and
        its rerun would take the tab back there."""
        if st.query_params.to_dict() == self.opened_as and not self.in_dialog:
            st.rerun()

    @property
    def user_key(self) -> tuple[str, str]:
        return self.user.tenant.lower(), self.user.account.name.lower()

    def key(self, name: str) -> str:
        """A widget key that cannot carry a value over to another thread or user."""
        return repr((name, *self.user_key, self.thread.id))


def begin_page(
    layout: Literal["centered", "wide"], *, for_students: bool = True, may_act: bool = True
) -> PageContext:
    """Without `may_act`, the teacher gets their own data even if the address names a student."""
    st.set_page_config(page_icon=ICON, layout=layout)
    st.logo(LOGO, size="large", icon_image=ICON)
    st.html(f"<style>{STYLE}</style>")
    with st.container(key="unseen"):
        st.html(f"<script>{SCRIPT}</script>", unsafe_allow_javascript=True)
        _redraw_after_a_restart()
    workspace = shared_workspace()
    student = signed_in().student if workspace.settings.share else None
    if student and not for_students:
        _turn_back("Only the teacher can open this page.")
    try:
        user = (
            shared_sign_ins().students.user(student)
            if student
            else _user(workspace, may_act and for_students)
        )
        named = st.query_params.get("thread")
        thread = user.thread(named) if named else _draft(user)
    except (InputError, NotFoundError) as error:
        _turn_back(f"This address cannot be opened. {plain(str(error))}")
    is_acting = not student and not user.account.may_create
    if workspace.settings.share and not student:
        _draw_acting(user if is_acting else None)
    show_notice()
    address = st.query_params.to_dict()
    just_opened, st.session_state["opened"] = "opened" not in st.session_state, True
    in_dialog = dialog_was_opened()
    return PageContext(workspace, user, thread, in_dialog, address, student, is_acting, just_opened)


@st.fragment(run_every=3600)
def _redraw_after_a_restart() -> None:
    """Only a page with a timer reconnects after a restart. Others would lose their next click."""


def _draw_acting(student: User | None) -> None:
    if student is None:
        st.empty()  # so that the elements below keep their positions
        return
    with row(key="acting"):
        st.markdown(
            f":material/switch_account: **You are acting as {plain(student.name)}**, of "
            f"{plain(student.tenant)}. What you do becomes theirs.",
            width="stretch",
        )
        st.button("Be myself", size="small", on_click=st.query_params.clear)


def _turn_back(reason: str) -> NoReturn:
    st.error(reason)
    st.page_link(CHAT_PAGE, label="Go to the start page", icon=":material/home:")
    st.stop()


def _user(workspace: Workspace, may_act: bool) -> User:
    name, tenant = st.query_params.get("user"), st.query_params.get("tenant") or DEFAULT_TENANT
    if workspace.settings.share and shared_sign_ins().students.is_class(tenant):
        if name and may_act:
            user = shared_sign_ins().students.class_user(name, tenant)
            user.create()  # raises if the student has been erased
            return user
        name, tenant = None, DEFAULT_TENANT
    if not name:
        # Kept in the session, so that a chat in another tab cannot change this tab's user.
        latest = next(iter(workspace.users(tenant)), "guest")
        name = st.session_state.setdefault(f"default user of {tenant}", latest)
    return workspace.user(name, tenant)


def _draft(user: User) -> Thread:
    """The new, empty thread to show when the address names none."""
    thread = user.thread(st.session_state.get("draft"))
    if thread.record():
        thread = user.thread()
    st.session_state.draft = thread.id
    return thread
