"""What one step of a lesson found, with the detail one click away."""

import streamlit as st

from threadglass.agent.lessons.attempt import Result
from threadglass.agent.lessons.lesson import CodeStep, Lesson, Step
from threadglass.agent.text.preview import preview

from ..common import draw_tabs, plain
from ..common.source_code import draw_source_code
from .picture import draw_picture


def shown_choice(step: CodeStep | Step, choice: str) -> str:
    """A value that Python printed looks like code."""
    is_value = isinstance(step, CodeStep) and choice[:1] in "[({" and "`" not in choice
    return f"`{' '.join(choice.split())}`" if is_value and choice else plain(choice)


def draw_result(lesson: Lesson, number: int, result: Result) -> None:
    step = lesson.steps[number]
    mark, usual = ":green-badge[As you predicted]", ""
    if result.prediction != result.answer:
        mark = f":orange-badge[You predicted:] {shown_choice(step, result.prediction)}"
    if result.answer != step.usual:
        usual = f"That is unusual. Usually it is {shown_choice(step, step.usual)}, because: "
    st.markdown(f"**Result of step {number + 1}:** {shown_choice(step, result.answer)}  \n{mark}")
    st.markdown(f"{usual}{step.why}")
    if isinstance(step, CodeStep) and result.log:
        st.code(
            "\n".join(preview(words, 110) for _, words in result.log[:4]), None, wrap_lines=True
        )
    panels = {
        "Picture": lambda: draw_picture(result),
        "Step": lambda: _draw_step(step),
        "All the code": lambda: st.code(lesson.program(number + 1), height=300),
        "Details": lambda: draw_details(result),
    }
    if not isinstance(step, CodeStep):
        del panels["All the code"]
    draw_tabs(panels, f"{lesson.title} {number}")


def _draw_step(step: CodeStep | Step) -> None:
    st.markdown(step.question)
    if isinstance(step, CodeStep):
        st.code(step.code)
    else:
        for definition in step.source:
            draw_source_code(definition)


def draw_details(result: Result) -> None:
    said = [f"{who}: {words}" if who else words for who, words in result.log]
    parts = [
        ("What happened", said, None),
        ("New checkpoints", result.checkpoints, None),
        ("Changes to the store", result.store, "diff"),
        ("The model's last request", result.requests[-1:], None),
    ]
    for heading, lines, language in parts:
        if lines:
            st.caption(heading)
            st.code("\n".join(lines), language, wrap_lines=True)
    if not any(lines for _, lines, _ in parts):
        st.caption("This step printed nothing, saved nothing and asked no model.")
