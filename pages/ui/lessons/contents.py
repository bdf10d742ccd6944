"""The sidebar's lists of lessons and exercises. Each returns the name of the one to show."""

from collections.abc import Callable, Collection, Mapping
from functools import partial

import streamlit as st

from threadglass.agent.lessons.progress import finished_lessons, steps_done

from ...server.course import exercises, lessons
from ..common import PageContext, button, plain
from .own_work import OwnWork


def go_to(page: PageContext, **place: str | None) -> None:
    page.go(model=st.query_params.get("model"), **place)


def list_lessons(page: PageContext) -> str:
    every, done = lessons(), steps_done(page.user)
    finished = finished_lessons(done, every)
    chosen = st.query_params.get("lesson") or _first_open(every, finished)
    titles = {name: f"{n} · {each.title}" for n, (name, each) in enumerate(every.items(), 1)}
    with st.sidebar.container(gap=None, key="rows-lessons"):
        st.caption(f"{len(finished)} of {len(every)} lessons done")
        if predictions := [step.foresaw for step in done]:
            st.caption(f"{sum(predictions)} of {len(predictions)} first predictions were right")
        _draw_rows(titles, finished, chosen, lambda name: go_to(page, lesson=name))
    return chosen


def list_exercises(page: PageContext, work: OwnWork) -> str:
    every, passed = exercises(), work.passed()
    if (chosen := st.query_params["exercise"]) == "next":
        # In the address, so that the page stays on it once it passes.
        go_to(page, exercise=_first_open(every, work.passed(wait=True)))
        st.rerun()
    titles = {name: f"{each.number} · {each.title}" for name, each in every.items()}
    with st.sidebar.container(gap=None, key="rows-exercises"):
        st.caption(f"{len(passed)} of {len(every)} exercises pass")
        _draw_rows(titles, passed, chosen, lambda name: go_to(page, exercise=name))
    return chosen


def _first_open(names: Collection[str], finished: Collection[str]) -> str:
    return next(iter([name for name in names if name not in finished] or names))


def _draw_rows(
    titles: Mapping[str, str], finished: Collection[str], chosen: str, go: Callable[[str], None]
) -> None:
    for name, title in titles.items():
        icon = ":material/check_circle:" if name in finished else ":material/circle:"
        look = {"icon": icon, "type": "secondary" if name == chosen else "tertiary"}
        button(plain(title), partial(go, name), key=f"row {name}", width="stretch", **look)
