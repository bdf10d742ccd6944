"""The students of a class, and what the teacher can do for each."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from agent.classroom.classes import Class
from agent.classroom.roster import Standing, roster, roster_csv
from agent.errors import ThreadglassError
from agent.identity import Namespace
from agent.lessons.lesson import all_lessons
from agent.lessons.progress import forget_progress
from agent.user import User

from .dialogs import dialog
from .resource import shared_door
from .session import CHAT_PAGE, Visit, local_time
from .storage_users import confirm_erasing, described, erase_user
from .text import plain


def draw_roster(visit: Visit, group: Class) -> None:
    students = shared_door().students
    standings = roster(students, group)
    here = sum(each.is_here for each in standings)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(f"Students: {here} here, of {len(standings)}", anchor=False)
        st.download_button(
            "Progress as CSV",
            lambda: roster_csv(roster(students, group)),
            "progress.csv",
            icon=":material/download:",
            on_click="ignore",
            disabled=not standings,
        )
    if not standings:
        st.info("Nobody has joined yet. Students appear here as they do.")
    with st.container(gap="xxsmall"):
        for standing in standings:
            _draw_student(visit, standing)
    for name in students.without_passcode(group):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(
                f"**{plain(name)}** :gray[has data here, but cannot sign in]", width="stretch"
            )
            give = partial(students.give_passcode, group, name)
            st.button(
                "Give a passcode", f"give {name}", on_click=_new_passcode, args=(name, give, [])
            )
    if not visit.in_dialog:
        _watch(visit, _fingerprint(group, standings))


def _fingerprint(group: Class, standings: list[Standing]) -> object:
    return group, [(each.student.id, each.is_here, each.steps) for each in standings]


@st.fragment(run_every=3)
def _watch(visit: Visit, seen: object) -> None:
    group = shared_door().classes.current()
    if _fingerprint(group, roster(shared_door().students, group)) != seen:
        visit.redraw()


def _draw_student(visit: Visit, standing: Standing) -> None:
    student, lessons, key = standing.student, len(all_lessons()), f"student {standing.student.id}"
    user = shared_door().students.user(student)
    actions: dict[str, Callable[[], None]] = {
        "Reset the passcode": lambda: _new_passcode(
            student.name, lambda: shared_door().reset_passcode(student), []
        ),
        "Reset the student": lambda: _reset(visit, user, user.memories.owner()),
        "Erase the student": lambda: erase_user(visit, user, user.memories.owner()),
    }
    with st.container(horizontal=True, vertical_alignment="center"):
        seen = (
            ":green-badge[here]"
            if standing.is_here
            else f":gray[left {local_time(student.seen_at)}]"
        )
        st.markdown(f"**{plain(student.name)}** {seen}", width="stretch")
        right = f" · {sum(standing.predictions)} of {len(standing.predictions)} predictions right"
        label = f"{standing.finished} of {lessons} lessons{right if standing.predictions else ''}"
        st.progress(standing.finished / lessons, label, width=320)
        st.page_link(CHAT_PAGE, label="Chats", query_params=visit.address_of(user))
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
def _reset(visit: Visit, user: User, owner: Namespace | None) -> None:
    st.markdown(
        f"All threads, memories and lessons of {described(user)} will be gone for good. "
        "They stay signed in, and keep their passcode."
    )
    confirm_erasing(visit, user, owner, "Reset", user.clear, lambda: forget_progress(user))
