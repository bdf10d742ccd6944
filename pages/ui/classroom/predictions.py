"""How the class predicted each step, for the projector. It has no names."""

from collections import Counter
from typing import Any

import streamlit as st

from threadglass import CodeStep
from threadglass.agent.classroom.roster import StudentProgress, count_predictions

from ...server.course import lessons
from ..common import PageContext, bound, row
from ..lessons.result import shown_choice


def draw_predictions(page: PageContext, rows: list[StudentProgress]) -> None:
    names, every = [*lessons()], lessons()
    if (name := st.query_params.get("lesson", "")) not in names:
        # Where most of the class is. It then stays, however they move on.
        latest = Counter(each.steps[-1].lesson for each in rows if each.steps)
        name = st.session_state.setdefault(
            "lesson of the class", max(names, key=latest.__getitem__)
        )
    with row():
        st.selectbox(
            "Lesson",
            names,
            format_func=lambda name: f"{names.index(name) + 1} · {every[name].title}",
            label_visibility="collapsed",
            width=340,
            **bound("predicted lesson", name, lambda chosen: page.stay(lesson=chosen)),
        )
        counts = [count_predictions(rows, name, n) for n in range(len(every[name].steps))]
        labels = [f"Step {n}" for n in range(1, len(counts) + 1)]
        look: Any = {"required": True, "label_visibility": "collapsed", "key": f"step of {name}"}
        number = labels.index(
            st.segmented_control("Step", labels, default=labels[0], **look) or labels[0]
        )
        shows_answer = st.toggle("Show the answer", key=f"answer {name} {number}")
    step, votes = every[name].steps[number], counts[number]
    total = sum(votes[choice] for choice in step.choices)
    question, chart = st.container(key="lesson").columns(2)
    question.markdown(step.question)
    if isinstance(step, CodeStep):
        question.code(step.code, wrap_lines=True)
    with chart:
        for choice in step.choices:
            mark = " :green-badge[right]" * (shows_answer and choice == step.usual)
            label = f"{shown_choice(step, choice)} :gray[· chosen by] **{votes[choice]}**{mark}"
            st.progress(votes[choice] / (total or 1), label)
        st.caption(f"{total} of {len(rows)} have predicted")
        if shows_answer:
            st.markdown(step.why)
