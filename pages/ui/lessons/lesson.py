"""One lesson, step by step."""

from functools import partial

import streamlit as st

from threadglass.agent.lessons.attempt import Result
from threadglass.agent.lessons.lesson import Step, all_lessons

from ...server.routes import link
from ..common import PageContext, attempt, button, plain, row
from ..common.jobs import draw_progress
from ..common.source_code import draw_source_code
from ..models.picker import pick_sandbox_model
from .lesson_run import LessonRun


def draw_lesson(page: PageContext, name: str) -> None:
    lesson, names = all_lessons()[name], list(all_lessons())
    st.title(f"{names.index(name) + 1}. {lesson.title}", anchor=False)
    st.markdown(lesson.idea)
    with row(vertical_alignment="bottom"):
        settings = pick_sandbox_model(page)
        run = LessonRun(page.user, name, settings)
        button("Reset", run.reset, icon=":material/restart_alt:")
    run.go_on()
    # The job is looked at first, so a step that ends in between is not offered again.
    job = run.job
    running, results = bool(job and job.running), run.results()
    for number, step in enumerate(lesson.steps[: len(results) + 1]):
        with st.container(border=True):
            st.markdown(f"**Step {number + 1} of {len(lesson.steps)}.** {step.question}")
            if number < len(results):
                _draw_result(step, results[number], is_last=number == len(results) - 1)
            elif job and running:
                draw_progress(page, job, lambda: attempt(run.stop))
            else:
                _draw_prediction(page, name, run, number)
    if len(results) >= len(lesson.steps) and name != names[-1]:
        following = names[names.index(name) + 1]
        label = f"Next: {all_lessons()[following].title}"
        button(label, partial(page.stay, lesson=following), type="primary")
    elif len(results) >= len(lesson.steps):
        label = "Next: find a leak in the Lab"
        link("Lab", label=label, icon=":material/science:", query_params=page.address())


def _draw_prediction(page: PageContext, name: str, run: LessonRun, number: int) -> None:
    def predict(choice: str) -> None:
        page.stay(lesson=name)
        run.predict(number, choice)

    if run.job and run.job.problem:
        st.error(plain(run.job.problem))
    st.caption("Make your prediction, and it runs.")
    with row(gap="xsmall"):
        for choice in all_lessons()[name].steps[number].choices:
            button(choice, predict, choice, key=f"{name} {number} {choice}")


def _draw_result(step: Step, result: Result, *, is_last: bool) -> None:
    mark, usual = ":green-badge[As you predicted]", ""
    if result.prediction != result.answer:
        mark = f":orange-badge[You predicted: {plain(result.prediction)}]"
    if result.answer != step.usual:
        usual = f"That is unusual. Usually it is “{plain(step.usual)}”, and then this is why: "
    st.markdown(f"**Result: {plain(result.answer)}** {mark}  \n{usual}{step.why}")
    with st.expander("What happened", is_last, type="compact"):
        happened, checkpoints, store, request, code = st.tabs(
            ["Run", "Checkpoints", "Store", "Request", "Code"]
        )
        for who, words in result.log:
            line = f":gray[{plain(who)}:] {plain(words)}" if who else f":gray[{plain(words)}]"
            happened.markdown(line)
        for tab, lines, language, nothing in (
            (checkpoints, result.checkpoints, None, "No checkpoint was written."),
            (store, result.store, "diff", "The store did not change."),
            (request, result.requests[-1:], None, "No chat request was made in this step."),
        ):
            if lines:
                tab.code("\n".join(lines), language, wrap_lines=True)
            else:
                tab.caption(nothing)
        with code:
            for definition in step.source:
                draw_source_code(definition)
