"""One lesson. On the left is how things stand, and on the right the next question."""

import re
from functools import partial
from typing import Any

import streamlit as st

from threadglass.agent.lessons.attempt import Result
from threadglass.agent.lessons.lesson import CodeStep, Lesson

from ...server.course import exercises, lessons
from ..common import PageContext, attempt, button, plain, row
from ..common.jobs import draw_progress
from ..models.picker import pick_sandbox_model
from .contents import go_to
from .lesson_run import LessonRun
from .result import draw_details, draw_result, shown_choice

_IMPORTS = re.compile(r"\A(?:(?:from|import) .*\n+)+")


def draw_lesson(page: PageContext, name: str) -> None:
    lesson = lessons()[name]
    with row():
        st.title(plain(f"{[*lessons()].index(name) + 1}. {lesson.title}"), anchor=False)
        settings = pick_sandbox_model(page, label_visibility="collapsed")
        run = LessonRun(page.user, name, lesson, settings)
        button("Reset", run.reset, icon=":material/restart_alt:")
    run.go_on()
    # The job is looked at first, so a step that ends in between is not offered again.
    job = run.job
    running, results = bool(job and job.running), run.results()
    left, right = st.container(key="lesson").columns(2)
    with left:
        _draw_so_far(lesson, results)
        _draw_earlier(run.earlier())
    with right, st.container(gap="xsmall", key="question"):
        if (number := len(results)) >= len(lesson.steps):
            _draw_onwards(page, name)
            return
        step = lesson.steps[number]
        st.markdown(f"**Step {number + 1} of {len(lesson.steps)}.** {step.question}")
        if isinstance(step, CodeStep):
            st.code(step.code, wrap_lines=True)
        if job and running:
            draw_progress(page, job, lambda: attempt(run.stop))
        else:
            _draw_choices(page, name, run, number)


def _draw_so_far(lesson: Lesson, results: list[Result]) -> None:
    setup = _IMPORTS.sub("", lesson.setup)
    if not results:
        st.markdown(lesson.idea)
        if setup:
            st.code(setup, wrap_lines=True)
        return
    views = ["Set-up"] * bool(setup) + [f"Step {n}" for n in range(1, len(results) + 1)]
    key = f"view {lesson.title} {len(results)}"
    look: Any = {"required": True, "label_visibility": "collapsed"}
    if (
        view := st.segmented_control("Show", views, default=views[-1], key=key, **look)
    ) == "Set-up":
        st.markdown(lesson.idea)
        st.code(setup, wrap_lines=True)
    else:
        draw_result(lesson, number := int(str(view).split()[1]) - 1, results[number])


def _draw_choices(page: PageContext, name: str, run: LessonRun, number: int) -> None:
    def predict(choice: str) -> None:
        page.stay(lesson=name)
        run.predict(number, choice)

    step = lessons()[name].steps[number]
    if run.job and run.job.problem:
        st.error(plain(run.job.problem))
    what = " of the last line" if isinstance(step, CodeStep) else ""
    look_back = " The set-up is one click away, on the left." * bool(what and number)
    st.caption(f"Make your prediction{what}, and it runs.{look_back}")
    with row(gap="xsmall"):
        for choice in step.choices:
            button(shown_choice(step, choice), predict, choice, key=f"{name} {number} {choice}")


def _draw_onwards(page: PageContext, name: str) -> None:
    own = {key: each for key, each in exercises().items() if each.lesson == name}
    st.markdown("**That was the last step.**" + " Now write it yourself:" * bool(own))
    for place, (key, each) in enumerate(own.items()):
        label = plain(f"Exercise {each.number}: {each.title}")
        look = {"icon": ":material/code:", "type": "secondary" if place else "primary"}
        button(label, partial(go_to, page, exercise=key), **look)
    names = [*lessons()]
    for following in names[names.index(name) + 1 :][:1]:
        label = plain(f"Next lesson: {lessons()[following].title}")
        button(label, partial(go_to, page, lesson=following), icon=":material/school:")


def _draw_earlier(results: list[Result]) -> None:
    if results:
        with st.expander("Your results from before this lesson was changed", type="compact"):
            for result in results:
                found = f"You predicted {result.prediction}, and it was {result.answer}."
                st.markdown(f"**{plain(result.question)}**  \n{plain(found)}")
                draw_details(result)
