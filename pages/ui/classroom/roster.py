"""The students of a class, and what the teacher can do for each."""

from collections.abc import Callable
from functools import partial

import streamlit as st
from threadglass.agent.accounts.keys import Namespace
from threadglass.agent.classroom.classes import Class
from threadglass.agent.classroom.roster import StudentProgress, roster, roster_csv
from threadglass.agent.lessons.lesson import all_lessons
from threadglass.agent.lessons.progress import forget_progress

from threadglass import ThreadglassError, User

from ...server.resources import shared_sign_ins
from ..common.dialogs import dialog
from ..common.markdown import plain
from ..common.page_context import CHAT_PAGE, PageContext, local_time
from ..storage.users import confirm_erasing, described, erase_user


def draw_roster(page: PageContext, group: Class) -> None:
    students = shared_sign_ins().students
    rows = roster(students, group)
    here = sum(each.is_here for each in rows)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(f"Students: {here} here, of {len(rows)}", anchor=False)
        st.download_button(
            "Progress as CSV",
            lambda: roster_csv(roster(students, group)),
            "progress.csv",
            icon=":material/download:",
            on_click="ignore",
            disabled=not rows,
        )
    if not rows:
        st.info("Nobody has joined yet. Students appear here as they do.")
    with st.container(gap="xxsmall"):
        for progress in rows:
            _draw_student(page, progress)
    for name in students.without_passcode(group):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(
                f"**{plain(name)}** :gray[has data here, but cannot sign in]", width="stretch"
            )
            give = partial(students.give_passcode, group, name)
            st.button(
                "Give a passcode", f"give {name}", on_click=_new_passcode, args=(name, give, [])
            )
    if not page.in_dialog:
        _watch(page, _fingerprint(group, rows))


def _fingerprint(group: Class, rows: list[StudentProgress]) -> object:
    return group, [(each.student.id, each.is_here, each.steps) for each in rows]


@st.fragment(run_every=3)
def _watch(page: PageContext, seen: object) -> None:
    group = shared_sign_ins().classes.current()
    if _fingerprint(group, roster(shared_sign_ins().students, group)) != seen:
        page.redraw()


def _draw_student(page: PageContext, progress: StudentProgress) -> None:
    student, lessons, key = progress.student, len(all_lessons()), f"student {progress.student.id}"
    user = shared_sign_ins().students.user(student)
    actions: dict[str, Callable[[], None]] = {
        "Reset the passcode": lambda: _new_passcode(
            student.name, lambda: shared_sign_ins().reset_passcode(student), []
        ),
        "Reset the student": lambda: _reset(page, user, user.memories.owner()),
        "Erase the student": lambda: erase_user(page, user, user.memories.owner()),
    }
    with st.container(horizontal=True, vertical_alignment="center"):
        seen = (
            ":green-badge[here]"
            if progress.is_here
            else f":gray[left {local_time(student.seen_at)}]"
        )
        st.markdown(f"**{plain(student.name)}** {seen}", width="stretch")
        right = f" · {sum(progress.predictions)} of {len(progress.predictions)} predictions right"
        label = f"{progress.finished} of {lessons} lessons{right if progress.predictions else ''}"
        st.progress(progress.finished / lessons, label, width=320)
        st.page_link(CHAT_PAGE, label="Chats", query_params=page.address_of(user))
        st.menu_button(
            "Manage",
            actions,
            key=key,
            type="tertiary",
            on_click=lambda: actions[st.session_state[key]](),
        )


@dialog("A new passcode")
def _new_passcode(name: str, make: Callable[[], str], made: list[str]) -> None:
    """`made` lasts as long as the dialog, so that no second click can replace the passcode."""
    st.markdown(f"**{plain(name)}** will have to sign in with it. Their data stays.")
    st.caption("It will be shown here, so mind the projector.")
    slot = st.empty()
    try:
        if not made and slot.button("Make a new passcode", type="primary"):
            made.append(make())
    except ThreadglassError as error:
        st.error(plain(str(error)))
    if made:
        slot.code(made[0], None)


@dialog("Reset this student?")
def _reset(page: PageContext, user: User, owner: Namespace | None) -> None:
    st.markdown(
        f"All threads, memories and lessons of {described(user)} will be gone for good. "
        "They stay signed in, and keep their passcode."
    )
    confirm_erasing(page, user, owner, "Reset", user.clear, lambda: forget_progress(user))
