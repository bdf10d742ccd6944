"""The students of a class, and what the teacher can do for each."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from threadglass import User
from threadglass.agent.accounts.keys import Namespace
from threadglass.agent.classroom.classes import Class
from threadglass.agent.classroom.roster import StudentProgress, roster_csv
from threadglass.agent.lessons.progress import forget_progress

from ...server.course import exercises, lessons
from ...server.resources import shared_sign_ins
from ...server.routes import link
from ..common import PageContext, button, dialog, download, local_time, menu, plain, row
from ..storage.users import confirm_erasing, described, erase_user, in_every_graph


def draw_roster(page: PageContext, group: Class, rows: list[StudentProgress]) -> None:
    students = shared_sign_ins().students
    here = sum(each.is_here for each in rows)
    with row():
        st.subheader(f"Students: {here} here, of {len(rows)}", anchor=False)
        csv, icon = partial(roster_csv, rows, lessons(), exercises()), ":material/download:"
        download("Progress as CSV", csv, "progress.csv", icon=icon, disabled=not rows)
    if not rows:
        st.info("Nobody has joined yet. Students appear here as they do.")
    with st.container(gap="xxsmall"):
        for progress in rows:
            _draw_student(page, progress)
    for name in students.without_passcode(group):
        with row():
            label = f"**{plain(name)}** :gray[has data here, but cannot sign in]"
            st.markdown(label, width="stretch")
            give = partial(students.give_passcode, group, name)
            button("Give a passcode", _new_passcode, name, give, [], key=f"give {name}")


def _draw_student(page: PageContext, progress: StudentProgress) -> None:
    student, key = progress.student, f"student {progress.student.id}"
    user = shared_sign_ins().students.user(student)
    actions: dict[str, Callable[[], None]] = {
        "Reset the passcode": lambda: _new_passcode(
            student.name, lambda: shared_sign_ins().reset_passcode(student), []
        ),
        "Reset the student": lambda: _reset(page, user, user.memories.owner()),
        "Erase the student": lambda: erase_user(page, user, user.memories.owner()),
    }
    with row():
        left = f":gray[left {local_time(student.seen_at)}]"
        seen = ":green-badge[here]" if progress.is_here else left
        where = progress.place(lessons())
        if report := progress.report:
            where += (
                f" · {report.passed(exercises())} of {len(exercises())} exercises, self-reported"
            )
        st.markdown(f"**{plain(student.name)}** {seen}  \n:gray[{where}]", width="stretch")
        right = f" · {sum(progress.predictions)} of {len(progress.predictions)} predictions right"
        finished, count = progress.finished(lessons()), len(lessons())
        label = f"{finished} of {count} lessons{right if progress.predictions else ''}"
        st.progress(finished / count, label, width=320)
        link("Chat", label="Chats", query_params=page.address_of(user))
        menu("Manage", actions, key)


@dialog("A new passcode")
def _new_passcode(name: str, make: Callable[[], str], made: list[str]) -> None:
    """`made` lasts as long as the dialog, so that no second click can replace the passcode."""
    st.markdown(f"**{plain(name)}** will have to sign in with it. Their data stays.")
    st.caption("It will be shown here, so mind the projector.")
    slot = st.empty()
    if not made and slot.button("Make a new passcode", type="primary"):
        made.append(make())
    if made:
        slot.code(made[0], None)


@dialog("Reset this student?")
def _reset(page: PageContext, user: User, owner: Namespace | None) -> None:
    st.markdown(
        f"All threads, memories and lessons of {described(user)} will be gone for good. "
        "They stay signed in, and keep their passcode."
    )
    clear = [each.clear for each in in_every_graph(user)]
    confirm_erasing(page, user, owner, "Reset", *clear, lambda: forget_progress(user))
