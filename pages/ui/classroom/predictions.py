"""How the class predicted each step, for the projector. It has no names."""

from collections import Counter

import streamlit as st

from threadglass.agent.classroom.roster import StudentProgress, count_predictions

from ...server.course import lessons
from ..common import PageContext, bound, row
from ..lessons.result import shown_choice


def draw_predictions(page: PageContext, rows: list[StudentProgress]) -> None:
    names, every = [*lessons()], lessons()
    if (name := st.query_params.get("lesson", "")) not in names:
        latest = Counter(each.steps[-1].lesson for each in rows if each.steps)
        name = max(names, key=lambda name: latest[name])  # where most of the class is
    with row():
        st.selectbox(
            "Lesson",
            names,
            format_func=lambda name: f"{names.index(name) + 1} · {every[name].title}",
            label_visibility="collapsed",
            width=360,
            **bound("predicted lesson", name, lambda chosen: page.stay(lesson=chosen)),
        )
        shows_answers = st.toggle("Show the answers", key=f"answers {name}")
    with st.grid(3, min_column_width=260):
        for number, step in enumerate(every[name].steps):
            counts = count_predictions(rows, name, number)
            total = sum(counts[choice] for choice in step.choices)
            with st.container(border=True, gap="xsmall"):
                st.markdown(f"**Step {number + 1}.** {step.question}")
                for choice in step.choices:
                    label = f"**{counts[choice]}** · {shown_choice(step, choice)}"
                    label += " :green-badge[right]" * (shows_answers and choice == step.usual)
                    st.progress(counts[choice] / (total or 1), label)
                st.caption(f"{total} of {len(rows)} have predicted")
