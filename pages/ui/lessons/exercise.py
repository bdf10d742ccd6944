"""One exercise: its task and hints, and what the checks say about the student's file."""

import re
from pathlib import Path

import streamlit as st

from threadglass.agent import launcher
from threadglass.agent.exercises.exercise import Exercise
from threadglass.agent.exercises.outcome import Outcome
from threadglass.agent.exercises.student_folder import remember_folder, write_starters

from ...server.course import exercises, lessons
from ...server.resources import served
from ..common import PageContext, button, download, link, plain, row
from ..common.auto_refresh import watch
from .contents import go_to
from .hand_in import draw_hand_in
from .own_work import OwnWork

USUAL_FOLDER = "threadglass-exercises"  # in the home folder


def draw_exercise(page: PageContext, name: str, work: OwnWork) -> None:
    exercise = exercises()[name]
    st.title(plain(f"Exercise {exercise.number}. {exercise.title}"), anchor=False)
    left, right = st.columns(2, gap="medium")
    outcome = work.outcome(name)
    with left:
        st.markdown(exercise.task)
        _draw_hints(page, name, has_passed=bool(outcome and outcome.passed))
    with right, st.container(border=True):
        if served().share:
            draw_hand_in(page, exercise)
        elif work.folder is None:
            _draw_start()
        elif not work.file(name).exists():
            st.markdown(f"There is no file {plain(str(work.file(name)))}.")
            button("Write it", write_starters, work.folder, [exercise], type="primary")
        else:
            _draw_work(page, name, work)
    if not served().share:
        watch(page, False, lambda _: work.has_changed())


def _draw_start() -> None:
    def start() -> None:
        write_starters(folder, exercises().values())
        remember_folder(served().home, folder)

    folder = Path.home() / USUAL_FOLDER
    st.markdown(
        "Each exercise is a short Python file that you edit in your own editor. "
        "This page checks it whenever you save."
    )
    button("Write the files", start, type="primary", icon=":material/create_new_folder:")
    st.caption(f"They go into {plain(str(folder))}. To choose another folder, run:")
    st.code(f"{launcher()} exercises start FOLDER", None, wrap_lines=True)


def _draw_work(page: PageContext, name: str, work: OwnWork) -> None:
    st.caption("Edit this file. Each save is checked.")
    st.code(str(work.file(name)), None, wrap_lines=True)
    if (outcome := work.outcome(name)) is None:
        st.markdown(":shimmer[Checking your file]")
        return
    _draw_outcome(outcome)
    with row(gap="xsmall"):
        if outcome.passed:
            _draw_next(page, name)
        if not outcome.problem:
            address = page.address(exercise=name, thread=None)
            link("Chat", label="Open in the chat", icon=":material/forum:", query_params=address)
    if outcome.printed:
        with st.expander("What it printed", not outcome.passed, type="compact"):
            st.code(outcome.printed, None, wrap_lines=True, height=200)
    with row(gap="small"):
        button("Check again", work.check_again, name, type="tertiary", icon=":material/refresh:")
        icon = ":material/download:"
        download("Report to hand in", work.report, "report.json", type="tertiary", icon=icon)


def _draw_outcome(outcome: Outcome) -> None:
    if outcome.problem:
        st.error(f"**The file cannot be run.** {with_code(outcome.problem)}")
        return
    told = set()
    with st.container(gap="xsmall"):
        for label, reason in outcome.checks.items():
            sign = ":red[**✕**]" if reason else ":green[**✓**]"
            st.markdown(f"{sign} {with_code(label)}")
            if reason and reason not in told:
                told.add(reason)
                st.warning(with_code(reason))
    if outcome.passed:
        st.success("All checks pass.")


def _draw_next(page: PageContext, name: str) -> None:
    names = [*exercises()]
    if following := names[names.index(name) + 1 :]:
        button("Next exercise", lambda: go_to(page, exercise=following[0]), type="primary")


def _draw_hints(page: PageContext, name: str, *, has_passed: bool) -> None:
    exercise, key = exercises()[name], f"hints {name}"
    hints, shown = exercise.hints, page.user.page_state.get(key, 0)
    with st.container(gap="xsmall"):
        for number, hint in enumerate(hints[:shown], 1):
            st.info(f"**Hint {number}.** {hint}")
    with row(gap="small"):
        if shown < len(hints) and not has_passed:
            label, icon = f"Show hint {shown + 1} of {len(hints)}", ":material/lightbulb:"
            button(label, page.user.page_state.set, key, shown + 1, icon=icon)
        elif exercise.solution and not page.student:
            with st.popover("A solution", icon=":material/key:"):
                st.code(exercise.solution)
        _draw_lesson_link(page, exercise)


def _draw_lesson_link(page: PageContext, exercise: Exercise) -> None:
    if (name := exercise.lesson or "") in lessons():
        look = {"type": "tertiary", "icon": ":material/school:"}
        button(plain(f"Lesson: {lessons()[name].title}"), lambda: go_to(page, lesson=name), **look)


def with_code(text: str) -> str:
    """It may quote a student's program, so only `code` is Markdown in it."""
    parts = re.split(r"(`[^`\n]+`)", text)
    spaced = [(" " * part.startswith(" "), " " * part.endswith(" ")) for part in parts]
    return "".join(
        part if number % 2 else plain(part).join(spaced[number])
        for number, part in enumerate(parts)
    )
