"""Which user and thread this tab shows. The page's address is the only record of that.

On a shared server, a student is always the user that they signed in as, whatever the address says.
"""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NoReturn, cast

import streamlit as st

from threadglass import InputError, NotFoundError, Thread, User, Workspace
from threadglass.agent.stored_data import DEFAULT_TENANT

from ...server.course import open_exercise, workspace_of
from ...server.resources import graph_names, served, shared_sign_ins, shared_workspace
from ...server.routes import link
from .account import signed_in
from .dialogs import dialog_was_opened, show_notice
from .markdown import plain
from .page_setup import Layout, set_up_page
from .widgets import row

if TYPE_CHECKING:
    from threadglass import GraphThread
    from threadglass.agent.classroom.students import Student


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
    graph: str | None  # the name of your own graph, if the page shows one
    exercise: str | None  # the same name, if that graph is an exercise

    @property
    def graph_thread(self) -> "GraphThread":
        return cast("GraphThread", self.thread)

    def address(self, **changes: str | None) -> dict[str, str]:
        tenant = None if self.user.tenant == DEFAULT_TENANT else self.user.tenant
        graph = self.graph if self.graph in graph_names()[1:] else None
        parts = {"user": self.user.name, "thread": self.thread.id, "tenant": tenant}
        parts |= {"graph": graph, "exercise": self.exercise} | changes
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
        return repr((name, *self.user_key, self.thread.id, self.graph))


def begin_page(layout: Layout, *, for_students: bool = True, may_act: bool = True) -> PageContext:
    """Without `may_act`, the teacher gets their own data even if the address names a student, and
    the page is about the served agent even if the address names an exercise."""
    set_up_page(layout)
    student = signed_in().student if served().share else None
    if student and not for_students:
        _turn_back("Only the teacher can open this page.")
    graph = (st.query_params.get("graph") or graph_names()[0]) if graph_names() else None
    exercise = open_exercise() if may_act and for_students else None
    try:
        workspace = workspace_of(exercise) if exercise else shared_workspace(graph)
        user = (
            shared_sign_ins().students.user(student)
            if student
            else _user(workspace, may_act and for_students)
        )
        is_acting = not student and not user.account.may_create
        if graph in graph_names()[1:]:  # the class is kept with the default graph's data
            user = workspace.user(user.name, user.tenant)
        named = st.query_params.get("thread")
        thread = user.thread(named) if named else _draft(user)
    except (InputError, NotFoundError) as error:
        _turn_back(f"This address cannot be opened. {plain(str(error))}")
    if served().share and not student:
        _draw_acting(user if is_acting else None)
    show_notice()
    address = st.query_params.to_dict()
    just_opened, st.session_state["opened"] = "opened" not in st.session_state, True
    about = (
        dialog_was_opened(),
        address,
        student,
        is_acting,
        just_opened,
        graph or exercise,
        exercise,
    )
    return PageContext(workspace, user, thread, *about)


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
    link("Chat", label="Go to the start page", icon=":material/home:")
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
